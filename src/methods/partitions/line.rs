//! Lines as sets of values, and the order that breaks the symmetries.

/// A set of n values with the magic sum. Bit v stands for the value v, from 0 to n² − 1.
pub(super) type Line = u64;

#[cfg(test)]
pub(super) const fn all_values(order: usize) -> u64 {
    (1 << (order * order)) - 1
}

pub(super) const fn magic_sum(order: usize) -> usize {
    order * (order * order - 1) / 2
}

/// The line of the values n² − 1 − v.
pub(super) fn complement(line: Line, order: usize) -> Line {
    line.reverse_bits() >> (64 - order * order)
}

/// Every line, with each beside its complement. Those with the greatest or the least value are
/// first.
pub(super) fn all_lines(order: usize) -> Vec<Line> {
    fn extend(lines: &mut Vec<Line>, line: Line, below: usize, values: usize, sum: usize) {
        if values == 0 {
            return lines.extend((sum == 0).then_some(line));
        }
        for value in (0..below.min(sum + 1)).filter(|value| value * values >= sum) {
            extend(lines, line | 1 << value, value, values - 1, sum - value);
        }
    }
    let mut lines = Vec::new();
    extend(&mut lines, 0, order * order, order, magic_sum(order));
    lines.sort_by_key(|&line| std::cmp::Reverse((line.max(complement(line, order)), line)));
    lines
}
