use std::collections::BTreeSet;
use std::ops::ControlFlow;

use num_bigint::BigUint;
use proptest::prelude::*;

use super::*;
use crate::figure::Class;
use crate::methods::sampler::rng::block_generator;
use crate::methods::sampler::tally_of;

/// A figure with the lines that one hidden arrangement meets, as text and as a plain test.
#[derive(Debug)]
struct Small {
    /// The cells. Any further values are left out.
    cells: usize,
    values: Vec<i64>,
    lines: Vec<(Vec<usize>, i64)>,
}

impl Small {
    fn problem(&self) -> Problem {
        let tables = self.lines.iter().map(|(cells, sum)| {
            let names: Vec<_> = cells.iter().map(|cell| format!("c{cell}")).collect();
            format!("[[lines]]\nsum = {sum}\ncells = ['{}']\n", names.join(" "))
        });
        let all = Vec::from_iter((0..self.cells).map(|cell| format!("c{cell}"))).join(" ");
        let tables: String = tables.collect();
        Problem::from_figure(&format!(
            "values = {:?}\n{tables}[[lines]]\ncells = ['{all}']",
            self.values
        ))
        .unwrap()
    }

    /// Tries every arrangement.
    fn brute_force(&self) -> BTreeSet<Vec<i64>> {
        fn permute(cells: &mut [i64], first: usize, visit: &mut dyn FnMut(&[i64])) {
            if first == cells.len() {
                return visit(cells);
            }
            for other in first..cells.len() {
                cells.swap(first, other);
                permute(cells, first + 1, visit);
                cells.swap(first, other);
            }
        }
        let mut found = BTreeSet::new();
        permute(&mut self.values.clone(), 0, &mut |cells| {
            if self
                .lines
                .iter()
                .all(|(line, sum)| line.iter().map(|&cell| cells[cell]).sum::<i64>() == *sum)
            {
                found.insert(cells[..self.cells].to_vec());
            }
        });
        found
    }
}

/// Values that are close, that need each width of bit set or none, that have a step, or that pair
/// up.
fn small_figures() -> impl Strategy<Value = Small> {
    let sets = |range: std::ops::Range<i64>| {
        prop::collection::btree_set(range, 3..=8).prop_map(Vec::from_iter)
    };
    let paired = prop::collection::btree_set(1..9i64, 2..=4)
        .prop_map(|half| half.into_iter().flat_map(|v| [v, -v]).collect());
    let values = prop_oneof![
        4 => sets(1..10).prop_shuffle(),
        1 => sets(-60..60).prop_shuffle(),
        1 => sets(-1_000_000..1_000_001).prop_shuffle(),
        1 => sets(1..10).prop_map(|set| set.into_iter().map(|v| 7 * v - 30).collect::<Vec<_>>()).prop_shuffle(),
        3 => paired,
    ];
    (
        values,
        prop::collection::vec((1..256usize, 0..12), 0..6),
        prop_oneof![2 => Just(0), 1 => 1..4usize],
    )
        .prop_map(|(values, lines, spare): (Vec<i64>, _, usize)| {
            let own = (values.len() - spare).max(2);
            let is_paired =
                values.chunks(2).all(|pair| pair.iter().sum::<i64>() == 0) && values.len() % 2 == 0;
            let pairs =
                (0..values.len() / 2).filter(|_| is_paired).map(|pair| (3 << (2 * pair), 1));
            let lines = pairs.chain(lines).filter_map(|(bits, luck)| {
                let cells: Vec<usize> = (0..own).filter(|cell| bits >> cell & 1 == 1).collect();
                // Now and then a sum is off by one, which mostly leaves no solution.
                let sum =
                    cells.iter().map(|&cell| values[cell]).sum::<i64>() + i64::from(luck == 0);
                (!cells.is_empty()).then_some((cells, sum))
            });
            Small { cells: own, lines: lines.collect(), values }
        })
}

fn count(problem: &Problem, images: Images, simd: Simd) -> BigUint {
    match Counter::keeping(problem, images, simd, &Cancel::new()).unwrap() {
        Prepared::Ready(counter) => {
            let mut count = counter.subtree_counter(&Cancel::new());
            let found: u64 = (0..counter.subtrees()).map(|subtree| count(subtree).unwrap()).sum();
            counter.multiplicity() * found
        }
        Prepared::Proven(proof) => proof.arrangements,
    }
}

fn sampler(problem: &Problem, has_floor: bool, simd: Simd) -> Option<SearchSampler> {
    let plan = plan(problem, Images::All, &Cancel::new()).unwrap().ready(problem).ok()?;
    Some(SearchSampler::new("test".into(), plan, has_floor, Wide::new(1.0), simd, &Cancel::new()))
}

proptest! {
    #![proptest_config(crate::testing::seeded(600))]

    #[test]
    fn counts_and_lists_equal_brute_force_with_and_without_symmetry(small in small_figures()) {
        let (problem, expected) = (small.problem(), small.brute_force());
        for images in [Images::All, Images::One] {
            for simd in [Simd::Scalar, Simd::available()[0]] {
                prop_assert_eq!(count(&problem, images, simd), expected.len().into());
            }
        }
        let mut listed = Vec::new();
        if let Prepared::Ready(counter) = Counter::for_listing(&problem, Simd::Scalar, &Cancel::new()).unwrap() {
            let mut list = counter.lister(&Cancel::new());
            (0..counter.subtrees()).for_each(|subtree| list(subtree, &mut |solution| {
                listed.push(solution);
                ControlFlow::Continue(())
            }));
        }
        listed.sort();
        prop_assert_eq!(listed, Vec::from_iter(expected));
    }

    /// There are as many numbers and images as solutions, so if all come, each comes equally often.
    #[test]
    fn drawing_by_number_reaches_every_solution_and_nothing_else(small in small_figures()) {
        let (problem, expected) = (small.problem(), small.brute_force());
        let counted = CountedFigure::of(&problem, Simd::Scalar, 1, &Cancel::new()).unwrap();
        if let Some(counted) = counted.filter(|_| (1..200).contains(&expected.len())) {
            prop_assert_eq!(counted.proof(&problem).unwrap().count, expected.len().into());
            let sampler = counted.into_sampler(&problem).unwrap().ready(&problem).unwrap();
            let (mut worker, mut draws) = (sampler.solution_worker(), block_generator("test", 1, 0));
            let drawn = (0..25 * expected.len()).map(|_| worker.solution(&mut draws));
            prop_assert_eq!(BTreeSet::from_iter(drawn), expected);
        }
    }
}

/// Each z is checked, and so is their mean, which would show a bias of a fraction of a percent.
fn check_the_mean_on_small_figures(has_floor: bool) {
    let scores = std::cell::RefCell::new(Vec::new());
    proptest!(crate::testing::seeded(300), |(small in small_figures())| {
        let (count, problem) = (small.brute_force().len() as f64, small.problem());
        let moments = sampler(&problem, has_floor, Simd::available()[0])
            .and_then(|sampler| tally_of(&sampler.narrowed(has_floor), 1, 3000, 1).unwrap().tally.moments());
        let (mean, error) = moments.map_or((0.0, 0.0), |m| (m.mean.to_f64(), m.standard_error().unwrap().to_f64()));
        prop_assert!((mean - count).abs() <= 4.5 * error + 1e-3 * count, "{mean} ± {error} for {count}");
        scores.borrow_mut().extend((error > 1e-3 * count).then(|| (mean - count) / error));
    });
    let scores = scores.into_inner();
    assert!(scores.len() > 50, "only {} figures had any variance", scores.len());
    assert!(scores.iter().sum::<f64>().abs() < 3.5 * (scores.len() as f64).sqrt());
}

#[test]
fn on_small_figures_the_mean_of_the_trials_is_the_count() {
    [false, true].into_iter().for_each(check_the_mean_on_small_figures);
}

#[test]
fn bit_sets_give_the_digits_of_the_plain_search() {
    use Class::*;
    for (order, class) in [
        (5, Magic),
        (6, Magic),
        (6, SemiMagic),
        (9, Magic),
        (7, Associative),
        (8, Associative),
        (11, Associative),
        (5, Pandiagonal),
        (7, Ultramagic),
        (8, Ultramagic),
    ] {
        let problem = Problem::squares(order, class);
        let tally =
            |simd| tally_of(&sampler(&problem, false, simd).unwrap(), 1, 12, 1).unwrap().tally;
        let expected = tally(Simd::Scalar);
        assert!(expected.hits > 0, "{problem}");
        assert!(Simd::available().into_iter().all(|simd| tally(simd) == expected), "{problem}");
    }
}

#[test]
fn the_symmetries_of_the_classes_are_found() {
    use Class::*;
    for (order, class, symmetries) in [
        (5, Magic, 32u64),
        (6, Magic, 192),
        (6, SemiMagic, 2 * 720 * 720),
        (7, Associative, 2 * 48 * 48),
        (5, Pandiagonal, 28_800),
        (16, Magic, 4 * 256 * 40_320),
    ] {
        let problem = Problem::squares(order, class);
        let plan = plan(&problem, Images::One, &Cancel::new()).unwrap().ready(&problem).unwrap();
        assert_eq!(plan.multiplicity, symmetries.into(), "{problem}");
    }
}

/// A saved count goes on by the numbers of its subtrees. If one of these changes, such counts can
/// no longer be resumed, so the old partition must be kept for them.
#[test]
fn the_partitions_are_those_of_release_0_2_0() {
    use Class::*;
    let figure = |text| Problem::from_figure(text).unwrap();
    let problems = [
        Problem::squares(5, Magic),
        Problem::squares(6, Magic),
        Problem::squares(5, SemiMagic),
        Problem::squares(7, Associative),
        Problem::squares(7, Pandiagonal),
        Problem::squares(7, Ultramagic),
        figure(include_str!("../../../examples/figures/hexagon.toml")),
        figure(include_str!("../../../examples/figures/most-perfect-8.toml")),
    ];
    let partitions = problems.map(|problem| {
        let counter =
            Counter::new(&problem, Simd::Scalar, &Cancel::new()).unwrap().ready(&problem).unwrap();
        format!("{} {}", counter.subtrees(), counter.partition())
    });
    assert_eq!(
        partitions,
        [
            "31696 b3ff20906412fd44",
            "7140 6b81575d97137ef6",
            "67517 61aeaea3b80f6b45",
            "8096 5e52a76d549877cb",
            "34592 ee340d1ee8495f2a",
            "23528 45940d45fda82316",
            "718 2dc72b462a964d6d",
            "17519 7b2cb50442748d7d"
        ]
    );
}

#[test]
fn the_rule_of_parity_is_what_the_equations_say() {
    use clap::ValueEnum;
    for (order, &class) in
        (4..=18).flat_map(|n| Class::value_variants().iter().map(move |class| (n, class)))
    {
        let system = crate::figure::System::of(&Figure::squares(order, class)).unwrap();
        assert_eq!(
            crate::figure::Lattice::solve(&system, &Cancel::new()).unwrap().is_none(),
            class.is_empty_by_parity(order),
            "{class} {order}"
        );
    }
}

#[test]
fn what_a_trial_hands_over_is_a_solution() {
    let sampler =
        sampler(&Problem::squares(8, Class::Associative), false, Simd::available()[0]).unwrap();
    let (mut worker, mut draws, mut squares) =
        (sampler.solution_worker(), block_generator("test", 1, 0), BTreeSet::new());
    while squares.len() < 50 {
        if !worker.trial(&mut draws, &Cancel::new()).is_zero() {
            let square = worker.solution(&mut draws);
            assert!(
                crate::testing::is_magic(&square, true)
                    && (0..64).all(|i| square[i] + square[63 - i] == 65)
            );
            assert!(squares.insert(square));
        }
    }
}

#[test]
fn the_pieces_of_the_subtrees_add_up_to_the_count() {
    use crate::methods::PartCounter;
    let problem = Problem::squares(5, Class::Associative);
    let counter = Counter::new(&problem, Simd::available()[0], &Cancel::new())
        .unwrap()
        .ready(&problem)
        .unwrap();
    let parts = SearchParts::with_radices(counter, &[3, 2]);
    let found: u64 = (0..parts.parts()).map(parts.worker(&Cancel::new())).map(Option::unwrap).sum();
    assert_eq!(parts.multiplicity() * found, (8 * 48_544u32).into());
}
