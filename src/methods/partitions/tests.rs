use super::line::{all_values, magic_sum};
use super::*;
use crate::methods::sampler::Device;
use crate::methods::sampler::rng::block_generator;
use crate::methods::search::{Counter, SearchParts};
use crate::methods::{Machine, Method, Spec};
use crate::stats::{Summary, Wide, Work};

fn partitions(order: usize, class: Class, simd: Simd) -> Partitions {
    Partitions::new(&Problem::squares(order, class), simd).unwrap()
}

fn finds(counter: &dyn PartCounter, parts: std::ops::Range<u64>) -> Vec<u64> {
    parts.map(counter.worker(&Cancel::new())).map(Option::unwrap).collect()
}

fn arrangements(counter: &dyn PartCounter) -> BigUint {
    counter.multiplicity() * finds(counter, 0..counter.parts()).iter().sum::<u64>()
}

#[test]
fn at_order_4_every_level_counts_what_the_search_counts() {
    for class in [Class::Magic, Class::SemiMagic] {
        let problem = Problem::squares(4, class);
        let search =
            Counter::new(&problem, Simd::Scalar, &Cancel::new()).unwrap().ready(&problem).unwrap();
        let expected = arrangements(&SearchParts::new(search));
        for simd in Simd::available() {
            assert_eq!(arrangements(&partitions(4, class, simd)), expected, "{class} {simd}");
        }
    }
}

/// Calls `found` with each way to finish a partition from these lines. `is_taken` sees each line's
/// number in the partition and its place among the candidates for that.
fn each_partition(
    order: usize,
    lines: &[Line],
    so_far: &mut Vec<Line>,
    is_taken: &dyn Fn(usize, usize) -> bool,
    found: &mut dyn FnMut(&[Line]),
) {
    let open = all_values(order) ^ so_far.iter().sum::<u64>();
    if open == 0 {
        return found(so_far);
    }
    let lines = Vec::from_iter(lines.iter().copied().filter(|line| line & !open == 0));
    for (place, &line) in
        lines.iter().filter(|&line| line >> open.trailing_zeros() & 1 == 1).enumerate()
    {
        if is_taken(so_far.len(), place) {
            so_far.push(line);
            each_partition(order, &lines, so_far, is_taken, found);
            so_far.pop();
        }
    }
}

/// The unordered pairs of magic diagonals that some order of the rows and columns makes the
/// square's own.
fn diagonal_pairs(rows: &[Line], columns: &[Line]) -> u64 {
    fn extend(
        cells: &[Vec<usize>],
        so_far: &mut Vec<usize>,
        left: usize,
        magic: &mut Vec<Vec<usize>>,
    ) {
        let Some(row) = cells.get(so_far.len()) else {
            return magic.extend((left == 0).then(|| so_far.clone()));
        };
        for (column, &value) in row.iter().enumerate() {
            if value <= left && !so_far.contains(&column) {
                so_far.push(column);
                extend(cells, so_far, left - value, magic);
                so_far.pop();
            }
        }
    }
    let (n, mut magic) = (rows.len(), Vec::new());
    let cells = rows
        .iter()
        .map(|row| columns.iter().map(|column| (row & column).trailing_zeros() as usize).collect());
    extend(&Vec::from_iter(cells), &mut Vec::new(), magic_sum(n), &mut magic);
    let cross = |a: &Vec<usize>, b: &Vec<usize>| {
        (0..n).all(|i| (0..n).any(|j| a[i] == b[j] && a[j] == b[i]))
            && (0..n).filter(|&i| a[i] == b[i]).count() == n % 2
    };
    (0..magic.len())
        .map(|k| magic[..k].iter().filter(|other| cross(&magic[k], other)).count() as u64)
        .sum()
}

/// The semi-magic and the magic finds of a part, by plain backtracking.
fn plain_count(counter: &Partitions, part: u64) -> [u64; 2] {
    let ((lines, choices), n, mut found) = (counter.part(part), counter.order, [0; 2]);
    let is_taken = |row: usize, place: usize| {
        choices.get(row - 1).is_none_or(|&(digit, radix)| place % radix == digit)
    };
    each_partition(n, &lines[1..], &mut vec![lines[0]], &is_taken, &mut |rows| {
        let crossing = lines
            .iter()
            .copied()
            .filter(|line| rows.iter().all(|row| (row & line).count_ones() == 1));
        each_partition(
            n,
            &Vec::from_iter(crossing),
            &mut Vec::new(),
            &|_, _| true,
            &mut |columns| {
                let weight =
                    if [rows, columns].concat().contains(&complement(lines[0], n)) { 1 } else { 2 };
                found = [found[0] + weight, found[1] + weight * diagonal_pairs(rows, columns)];
            },
        );
    });
    found
}

fn assert_equals_plain_count_at_every_level(order: usize, part: u64) {
    let expected = plain_count(&partitions(order, Class::Magic, Simd::Scalar), part);
    for simd in Simd::available() {
        let found = [Class::SemiMagic, Class::Magic]
            .map(|class| finds(&partitions(order, class, simd), part..part + 1)[0]);
        assert_eq!(found, expected, "part {part} of order {order}, {simd}");
    }
}

#[test]
fn some_parts_of_order_5_and_a_small_one_of_order_6_equal_a_plain_count() {
    (0..12).for_each(|part| assert_equals_plain_count_at_every_level(5, part));
    let counter = partitions(6, Class::SemiMagic, Simd::available()[0]);
    let small = (0..).find(|&part| (1000..60_000).contains(&finds(&counter, part..part + 1)[0]));
    assert_equals_plain_count_at_every_level(6, small.unwrap());
}

/// The magic arrangements of a square's rows and columns, by trying every order of both, and the
/// transpose of each.
fn magic_arrangements(rows: &[Line], columns: &[Line]) -> u64 {
    let n = rows.len();
    let mut orders = vec![Vec::new()];
    for next in 0..n {
        let insert =
            |order: &Vec<usize>, place| [&order[..place], &[next], &order[place..]].concat();
        orders = orders
            .iter()
            .flat_map(|order| (0..=next).map(move |place| insert(order, place)))
            .collect();
    }
    let is_magic = |down: &[usize], across: &[usize]| {
        let value = |row: usize, column: usize| {
            (rows[down[row]] & columns[across[column]]).trailing_zeros() as usize
        };
        (0..n).map(|i| value(i, i)).sum::<usize>() == magic_sum(n)
            && (0..n).map(|i| value(i, n - 1 - i)).sum::<usize>() == magic_sum(n)
    };
    2 * orders
        .iter()
        .map(|down| orders.iter().filter(|across| is_magic(down, across)).count() as u64)
        .sum::<u64>()
}

/// The count of order 6 rests on this factor, and no finished count can confirm it.
#[test]
fn each_pair_of_diagonals_stands_for_as_many_arrangements_as_brute_force_finds() {
    for order in 4..=6 {
        let counter = partitions(order, Class::Magic, Simd::Scalar);
        let mut pairs_seen = 0;
        let spec = Spec::new(Problem::squares(order, Class::Magic), Method::Lines, Device::Cpu);
        let sampler = spec
            .solution_sampler(&Machine::default(), &Cancel::new())
            .unwrap()
            .ready(&spec.problem)
            .unwrap();
        let mut worker = sampler.solution_worker();
        let mut draws = block_generator("test", 0, 0);
        for _ in 0..6 {
            while worker.trial(&mut draws, &Cancel::new()).is_zero() {}
            let square = worker.solution(&mut draws);
            let line = |first: usize, step: usize| {
                (0..order).map(|i| 1 << (square[first + i * step] - 1)).sum::<Line>()
            };
            let rows = Vec::from_iter((0..order).map(|row| line(row * order, 1)));
            let columns = Vec::from_iter((0..order).map(|column| line(column, order)));
            let pairs = diagonal_pairs(&rows, &columns);
            assert_eq!(&counter.multiplicity * pairs, magic_arrangements(&rows, &columns).into());
            pairs_seen += pairs;
        }
        assert!(pairs_seen >= 6);
    }
}

#[test]
fn another_multiplicity_has_another_digest() {
    let counter = partitions(6, Class::Magic, Simd::Scalar);
    let released = counter.digest();
    assert_ne!(Partitions { multiplicity: 96u8.into(), ..counter }.digest(), released);
}

/// Only in a large part do the candidates for a column overflow a word.
#[test]
#[ignore = "the plain count takes a CPU minute"]
fn a_large_part_of_order_6_equals_a_plain_count() {
    assert_equals_plain_count_at_every_level(6, 1);
}

/// A saved count goes on by the numbers of its parts, so these must never change.
#[test]
fn the_parts_stay_as_they_were_released() {
    let parts = [4, 5, 6].map(|order| {
        let counter = partitions(order, Class::Magic, Simd::available()[0]);
        format!("{} {} {:?}", counter.parts(), counter.digest(), finds(&counter, 0..3))
    });
    assert_eq!(
        parts,
        [
            "76 2db1df8285b15898 [0, 0, 0]",
            "3504 22667aeb1d2e050c [29992, 75408, 8]",
            "581028544512 588d67b447b0a734 [0, 1628328, 0]"
        ]
    );
}

#[test]
#[ignore = "takes 15 CPU seconds"]
fn order_5_has_its_published_counts_and_the_intervals_of_an_unfinished_count_cover() {
    const KEYS: u64 = 1000;
    let semi_magic = partitions(5, Class::SemiMagic, Simd::available()[0]);
    assert_eq!(arrangements(&semi_magic), (8 * 579_043_051_200u64).into());
    let magic = partitions(5, Class::Magic, Simd::available()[0]);
    let (parts, finds) = (magic.parts(), finds(&magic, 0..magic.parts()));
    assert_eq!(4 * finds.iter().sum::<u64>(), 275_305_224);

    for done in [parts / 7, parts / 2, parts * 19 / 20] {
        let covering = (1..=KEYS).filter(|&key| {
            let shuffle = Shuffle::with_key(parts, key);
            let tally = (0..done)
                .map(|place| Wide::new(finds[shuffle.at(place) as usize] as f64))
                .collect();
            let summary =
                Summary::of_total(&Work { tally, ..Work::default() }, parts, Wide::new(0.25), 0);
            let [low, high] = summary.interval95().unwrap().map(Wide::to_f64);
            (low..=high).contains(&275_305_224.0)
        });
        let coverage = covering.count() as f64 / KEYS as f64;
        println!("{done} of {parts} parts: coverage {coverage}");
        assert!((0.925..0.975).contains(&coverage), "{done} parts: {coverage}");
    }
}

/// Each task gets the same time for its own shard, and then finishes the part that it is running, or
/// else is cut. A part's time is taken to rise with its finds, which is the worst case.
#[test]
#[ignore = "takes 20 CPU seconds"]
fn many_tasks_that_finish_their_parts_cover_and_those_that_are_cut_are_doubted() {
    const KEYS: u64 = 1000;
    let magic = partitions(5, Class::Magic, Simd::available()[0]);
    let (parts, finds) = (magic.parts(), finds(&magic, 0..magic.parts()));
    let mean = finds.iter().sum::<u64>() / parts;
    for (tasks, is_cut) in
        [1, 16, 64, 256].into_iter().flat_map(|tasks| [(tasks, false), (tasks, true)])
    {
        let (mut reliable, mut covering) = (0, 0);
        for key in 1..=KEYS {
            let shuffle = Shuffle::with_key(parts, key);
            let finished = (0..tasks).flat_map(|task| {
                let shard = (task..parts)
                    .step_by(tasks as usize)
                    .map(|place| finds[shuffle.at(place) as usize]);
                shard.scan(1000 * mean / tasks, move |time, found| {
                    let counts = if is_cut { *time >= found } else { *time > 0 };
                    *time = time.saturating_sub(found);
                    counts.then(|| Wide::new(found as f64))
                })
            });
            let work = Work { tally: finished.collect(), ..Work::default() };
            let summary =
                Summary::of_total(&work, parts, Wide::new(0.25), if is_cut { tasks } else { 0 });
            let [low, high] = summary.interval95().unwrap().map(Wide::to_f64);
            reliable += u64::from(summary.is_reliable());
            covering += u64::from((low..=high).contains(&275_305_224.0));
        }
        let coverage = covering as f64 / KEYS as f64;
        println!(
            "{tasks} tasks, cut {is_cut}: {reliable} of {KEYS} are reliable, coverage {coverage}"
        );
        assert!(is_cut && reliable == 0 || coverage > 0.92, "{tasks} tasks");
        assert!(is_cut || reliable > KEYS * 9 / 10);
        assert!(!is_cut || tasks < 64 || coverage < 0.5, "the study has lost its power");
    }
}
