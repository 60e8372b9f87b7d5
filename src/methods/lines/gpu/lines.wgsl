// The line method on a GPU. A workgroup runs one trial and a thread is one particle.
//
// It follows the same plan as the CPU, read from `program` (program.rs has the layout), and works
// in integers alone. The host defines the other constants in front of this text.

const AREA = ORDER * ORDER;
const WORDS = (AREA + 3u) / 4u;
const MAGIC_SUM = ORDER * (AREA - 1u) / 2u;
// A trial's result is the matches of each step, and then its stamp.
const RESULT_WORDS = STEPS + 4u;
const NO_RANK = 0xffffffffu;

struct Dispatch {
    key: array<vec4<u32>, 2>,
    first_trial: vec2<u32>,
}

// A table's entries each have `width` positions from `entries` on. From `swaps` on stand the
// bounds of each entry's list of swaps.
struct SumTable { length: u32, width: u32, entries: u32, swaps: u32 }

struct Step {
    particles: u32,
    shuffle: u32,
    shuffle_extent: u32,
    stirs: vec2<u32>,
    fixed: SumTable,
    outer: SumTable,
    inner: SumTable,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(1) var<storage, read> program: array<u32>;
@group(0) @binding(2) var<storage, read_write> found: array<u32>;

// Two generations of squares, four cells to a word. Neighbouring threads have neighbouring words.
var<workgroup> squares: array<u32, 2u * WORDS * MAX_PARTICLES>;
// For each step, the cell that stands for each position, and the draw that places the children.
var<workgroup> slots: array<u32, STEPS * AREA>;
var<workgroup> offsets: array<vec2<u32>, STEPS>;
// For two generations, the matches up to and including each particle.
var<workgroup> running: array<u32, 2u * MAX_PARTICLES>;
var<workgroup> unsummed: array<u32, LANES>;
var<workgroup> subtotals: array<u32, LANES / 16u>;

var<private> generator: vec4<u32>;

// ---- Random numbers: each step of each trial has a xoshiro128++ seeded by a ChaCha8 block.

fn rotated(x: vec4<u32>, by: u32) -> vec4<u32> {
    return (x << vec4(by)) | (x >> vec4(32u - by));
}

fn seed_generator(trial: vec2<u32>, step: u32) {
    let constants = vec4(0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u);
    var a = constants;
    var b = dispatch.key[0];
    var c = dispatch.key[1];
    var d = vec4(step, 0u, trial);
    for (var round = 0u; round < 8u; round++) {
        a += b; d = rotated(d ^ a, 16u);
        c += d; b = rotated(b ^ c, 12u);
        a += b; d = rotated(d ^ a, 8u);
        c += d; b = rotated(b ^ c, 7u);
        // Turning the rows lines up the diagonals, and then the columns again.
        let to_diagonals = round % 2u == 0u;
        b = select(b.wxyz, b.yzwx, to_diagonals);
        c = c.zwxy;
        d = select(d.yzwx, d.wxyz, to_diagonals);
    }
    generator = a + constants;
}

fn next() -> u32 {
    var s = generator;
    let result = rotated(vec4(s.x + s.w), 7u).x + s.x;
    let t = s.y << 9u;
    s.z ^= s.x; s.w ^= s.y; s.y ^= s.z; s.x ^= s.w; s.z ^= t;
    generator = vec4(s.xyz, rotated(s, 11u).w);
    return result;
}

fn next_word() -> vec2<u32> {
    let low = next();
    return vec2(low, next());
}

// The top of a 64-bit word times a bound under 2^16.
fn below(word: vec2<u32>, bound: u32) -> u32 {
    var carry = ((word.x & 0xffffu) * bound) >> 16u;
    carry = ((word.x >> 16u) * bound + carry) >> 16u;
    carry = ((word.y & 0xffffu) * bound + carry) >> 16u;
    return ((word.y >> 16u) * bound + carry) >> 16u;
}

// ---- The plan.

fn read_table(at: u32) -> SumTable {
    return SumTable(program[at], program[at + 1u], program[at + 2u], program[at + 3u]);
}

fn read_step(number: u32) -> Step {
    let at = number * 17u;
    return Step(
        program[at], program[at + 1u], program[at + 2u], vec2(program[at + 3u], program[at + 4u]),
        read_table(at + 5u), read_table(at + 9u), read_table(at + 13u),
    );
}

// ---- Shuffles. They depend on no square, so the first threads draw them all at the start.

fn swap_slots(a: u32, b: u32, count: u32, stride: u32) {
    for (var i = 0u; i < count * stride; i += stride) {
        let held = slots[a + i];
        slots[a + i] = slots[b + i];
        slots[b + i] = held;
    }
}

const CELLS = 1u;
const ROWS = 2u;
const COLUMNS = 4u;

fn shuffle(first: u32, length: u32, what: u32) {
    for (var last = length - 1u; last > 0u; last--) {
        let other = below(next_word(), last + 1u);
        if what == CELLS { swap_slots(first + last, first + other, 1u, 1u); }
        if (what & ROWS) != 0u { swap_slots(first + last * ORDER, first + other * ORDER, ORDER, 1u); }
        if (what & COLUMNS) != 0u { swap_slots(first + last, first + other, ORDER, ORDER); }
    }
}

fn draw_step(trial: vec2<u32>, number: u32) {
    let step = read_step(number);
    let first = number * AREA;
    seed_generator(trial, number);
    for (var position = 0u; position < AREA; position++) { slots[first + position] = position; }
    switch step.shuffle {
        case 0u: { shuffle(first, step.shuffle_extent * ORDER, CELLS); }
        case 1u: {
            for (var row = 0u; row < ORDER; row++) {
                shuffle(first + row * ORDER, step.shuffle_extent, CELLS);
            }
        }
        case 2u: { shuffle(first, ORDER, ROWS); shuffle(first, ORDER, COLUMNS); }
        case 3u: { shuffle(first, ORDER, ROWS | COLUMNS); }
        default: {}
    }
    offsets[number] = next_word();
}

// ---- Squares. A square is identified by the index of its first word, and read through a step's
// slots.

fn square_of(number: u32, particle: u32) -> u32 {
    return (number % 2u) * WORDS * MAX_PARTICLES + particle;
}

fn cell(square: u32, slot: u32) -> u32 {
    return extractBits(squares[square + slot / 4u * MAX_PARTICLES], slot % 4u * 8u, 8u);
}

fn swap_cells(square: u32, number: u32, swap: u32) {
    let a = slots[number * AREA + (swap & 0xffu)];
    let b = slots[number * AREA + ((swap >> 8u) & 0xffu)];
    let difference = cell(square, a) ^ cell(square, b);
    squares[square + a / 4u * MAX_PARTICLES] ^= difference << (a % 4u * 8u);
    squares[square + b / 4u * MAX_PARTICLES] ^= difference << (b % 4u * 8u);
}

fn entry_sum(square: u32, number: u32, table: SumTable, entry: u32) -> u32 {
    var sum = 0u;
    for (var i = 0u; i < table.width; i++) {
        sum += cell(square, slots[number * AREA + program[table.entries + entry * table.width + i]]);
    }
    return sum;
}

fn take(square: u32, number: u32, table: SumTable, entry: u32) {
    for (var at = program[table.swaps + entry]; at < program[table.swaps + entry + 1u]; at++) {
        swap_cells(square, number, program[at]);
    }
}

// A one in each byte of `sums` that equals the low byte of `need`, among the first `length`.
fn equal_bytes(sums: u32, need: u32, length: u32) -> u32 {
    let x = sums ^ ((need & 0xffu) * 0x01010101u);
    let is_zero = ~(((x & 0x7f7f7f7fu) + 0x7f7f7f7fu) | x);
    return (is_zero >> 7u) & (0x01010101u >> (32u - 8u * min(length, 4u)));
}

// Returns the square's matches, and the outer and inner entries of match number `rank`. Sums are
// wrapping bytes, which is exact up to order 8, and one word compares four of them.
fn search(square: u32, number: u32, step: Step, rank: u32) -> vec3<u32> {
    var inner: array<u32, INNER_WORDS>;
    for (var word = 0u; word < INNER_WORDS; word++) {
        for (var entry = 4u * word; entry < min(4u * word + 4u, step.inner.length); entry++) {
            inner[word] |= (entry_sum(square, number, step.inner, entry) & 0xffu) << (entry % 4u * 8u);
        }
    }
    let deficit = MAGIC_SUM - entry_sum(square, number, step.fixed, 0u);
    var matches = 0u;
    var chosen = vec3(0u); // The outer entry, what it needs, and the matches before it.
    for (var entry = 0u; entry < step.outer.length; entry++) {
        let need = deficit - entry_sum(square, number, step.outer, entry);
        chosen = select(chosen, vec3(entry, need, matches), matches <= rank);
        var bytes = 0u;
        for (var word = 0u; word < INNER_WORDS; word++) {
            if 4u * word < step.inner.length {
                bytes += equal_bytes(inner[word], need, step.inner.length - 4u * word);
            }
        }
        matches += (bytes * 0x01010101u) >> 24u;
    }
    var inner_entry = 0u;
    if rank != NO_RANK {
        var passed = chosen.z;
        for (var word = 0u; word < INNER_WORDS; word++) {
            let bytes = equal_bytes(inner[word], chosen.y, 4u);
            for (var shift = 0u; shift < 32u; shift += 8u) {
                passed += (bytes >> shift) & 1u;
                inner_entry += u32(passed <= rank);
            }
        }
    }
    return vec3(matches, chosen.x, min(inner_entry, step.inner.length - 1u));
}

// Systematic resampling: fills `square` with child number `child` of step `number`.
fn breed(square: u32, number: u32, child: u32, children: u32) {
    let step = read_step(number);
    let first = number % 2u * MAX_PARTICLES;
    let total = running[first + step.particles - 1u];
    let pick = (child * total + below(offsets[number], total)) / children;
    var parent = 0u;
    var before = 0u;
    for (var bit = step.particles / 2u; bit > 0u; bit /= 2u) {
        let passed = running[first + parent + bit - 1u];
        parent += select(0u, bit, passed <= pick);
        before = select(before, passed, passed <= pick);
    }
    for (var word = 0u; word < WORDS * MAX_PARTICLES; word += MAX_PARTICLES) {
        squares[square + word] = squares[square_of(number, parent) + word];
    }
    let chosen = search(square, number, step, pick - before);
    take(square, number, step.outer, chosen.y);
    take(square, number, step.inner, chosen.z);
}

// ---- Order 6 ends by counting all pairs of magic diagonals (simd/diagonal_pairs.rs has the
// mathematics). Each pair has one even permutation, so find those, then try their 15 partners.

fn cell_at(square: u32, row: u32, column: u32) -> u32 {
    return cell(square, slots[(STEPS - 1u) * AREA + row * ORDER + column]);
}

// A split has a hex digit for each row's column, and is an even permutation. Each half can be
// turned three ways; reversing both halves keeps it even.
fn column_of(split: u32, row: u32, turn: u32, reversed: u32) -> u32 {
    return (split >> (4u * (row / 3u * 3u + (turn + row * (1u + reversed)) % 3u))) & 7u;
}

// Bit 9 · reversed + 3 · top turn + bottom turn is set where the diagonal is magic.
fn magic_diagonals(square: u32, split: u32) -> u32 {
    var cells: array<u32, 18>;
    for (var i = 0u; i < 18u; i++) {
        cells[i] = cell_at(square, i / 3u, (split >> (4u * (i / 9u * 3u + i % 3u))) & 7u);
    }
    var bits = 0u;
    for (var reversed = 0u; reversed < 2u; reversed++) {
        var sums: array<u32, 6>;
        for (var i = 0u; i < 6u; i++) {
            let first = i / 3u * 9u;
            sums[i] = cells[first + i % 3u] + cells[first + 3u + (i + 1u + reversed) % 3u]
                + cells[first + 6u + (i + 2u - reversed) % 3u];
        }
        for (var turns = 0u; turns < 9u; turns++) {
            bits |= u32(sums[turns / 3u] + sums[3u + turns % 3u] == MAGIC_SUM) << (9u * reversed + turns);
        }
    }
    return bits;
}

fn magic_partners(square: u32, split: u32, bit: u32) -> u32 {
    var columns: array<u32, 6>;
    for (var row = 0u; row < 6u; row++) {
        columns[row] = column_of(split, row, select(bit, bit / 3u, row < 3u), bit / 9u);
    }
    var swapped: array<u32, 36>;
    for (var i = 0u; i < 5u; i++) {
        for (var j = i + 1u; j < 6u; j++) {
            swapped[6u * i + j] = cell_at(square, i, columns[j]) + cell_at(square, j, columns[i]);
        }
    }
    var partners = 0u;
    for (var pairing = 0u; pairing < 15u; pairing++) {
        let pairs = PAIRINGS[pairing];
        partners += u32(swapped[pairs.x] + swapped[pairs.y] + swapped[pairs.z] == MAGIC_SUM);
    }
    return partners;
}

fn diagonal_pairs(square: u32) -> u32 {
    var magic: array<u32, 20>;
    var pending = 0u;
    for (var split = 0u; split < 20u; split++) {
        magic[split] = magic_diagonals(square, SPLITS[split]);
        pending |= u32(magic[split] != 0u) << split;
    }
    // A single loop over all the magic diagonals keeps the threads in step, wherever each one's
    // lie.
    var pairs = 0u;
    while pending != 0u {
        let split = firstTrailingBit(pending);
        pairs += magic_partners(square, SPLITS[split], firstTrailingBit(magic[split]));
        magic[split] &= magic[split] - 1u;
        pending ^= u32(magic[split] == 0u) << split;
    }
    return pairs;
}

// ---- The trial.

// The matches of this thread and of all before it. Every thread must call it.
fn sum_up_to(lane: u32, matches: u32) -> u32 {
    var sum = matches;
    unsummed[lane] = matches;
    workgroupBarrier();
    for (var other = lane & ~15u; other < lane; other++) { sum += unsummed[other]; }
    if lane % 16u == 15u { subtotals[lane / 16u] = sum; }
    workgroupBarrier();
    for (var other = 0u; other < lane / 16u; other++) { sum += subtotals[other]; }
    return sum;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let low = dispatch.first_trial.x + group.x;
    let trial = vec2(low, dispatch.first_trial.y + u32(low < group.x));
    if lane < STEPS { draw_step(trial, lane); }
    for (var word = 0u; word < WORDS; word++) {
        squares[lane + word * MAX_PARTICLES] = program[STEPS * 17u + lane + word * LANES];
    }
    // A trial with no match left runs on, harmlessly: its value is a product with a zero in it.
    for (var number = 0u; number < STEPS; number++) {
        workgroupBarrier();
        if number > 0u && lane < AREA {
            let position = number * AREA + lane;
            slots[position] = slots[(number - 1u) * AREA + slots[position]];
        }
        workgroupBarrier();

        let step = read_step(number);
        let first = number % 2u * MAX_PARTICLES;
        for (var done = 0u; done < step.particles; done += LANES) {
            let particle = done + lane;
            let square = square_of(number, particle);
            if number > 0u { breed(square, number - 1u, particle, step.particles); }
            for (var at = step.stirs.x; at < step.stirs.y; at++) {
                let stir = program[at];
                if ((particle >> (stir >> 16u)) & 1u) == 1u { swap_cells(square, number, stir); }
            }
            var matches: u32;
            if DIAGONAL_PAIRS == 1u && number == STEPS - 1u {
                matches = diagonal_pairs(square);
            } else {
                matches = search(square, number, step, NO_RANK).x;
            }
            matches = sum_up_to(lane, matches);
            if done > 0u { matches += running[first + done - 1u]; }
            running[first + particle] = matches;
            if particle == step.particles - 1u { found[group.x * RESULT_WORDS + number] = matches; }
        }
    }
    // The last thread wrote all the counts, and now stamps them with the key and the trial. After a
    // failed dispatch the buffer still has the stamps of other trials, which the host notices.
    if lane == LANES - 1u {
        let stamp = vec4(dispatch.key[0].xy, trial);
        for (var word = 0u; word < 4u; word++) {
            found[group.x * RESULT_WORDS + STEPS + word] = stamp[word];
        }
    }
}
