use std::time::{Duration, Instant};

use super::*;
use crate::figure::Class;
use crate::stats::Work;
use crate::store::TaskStart;

const FRESH: u64 = 77;

fn cells() -> Method {
    Method::Cells("2..16".parse().unwrap())
}

/// Records a job as a session would, with no trials.
fn record(kind: TaskKind, options: &Options, store: &mut Store) {
    let Resolved { spec, request, seeds, stops, .. } =
        resolve(kind, options, store, |_| false, FRESH).unwrap();
    store.begin(&spec.problem, &spec.name(), &seeds);
    store.begin_task(TaskStart {
        kind,
        request,
        stops,
        began: Instant::now(),
        resumes: None,
        credit: 0.0,
        threads: None,
    });
    store.add_work(seeds.iter().map(|&seed| (seed, Work::default())));
    store.keep_task();
}

#[test]
fn each_kind_of_job_has_its_defaults() {
    for (kind, seeds, seconds) in [
        (TaskKind::Estimate, vec![FRESH], Some(10.0)),
        (TaskKind::Mean, vec![FRESH], Some(10.0)),
        (TaskKind::Compare, vec![], Some(60.0)),
        (TaskKind::Count, vec![0], None),
    ] {
        let job =
            resolve(kind, &Options::default(), &Store::in_memory(), |_| false, FRESH).unwrap();
        assert_eq!((job.spec.problem, job.seeds), (Problem::MAGIC_6, seeds));
        assert_eq!(
            (job.stops, job.source),
            (Stops { seconds, ..<_>::default() }, RuleSource::Default)
        );
    }
}

#[test]
fn a_directory_gives_the_problem_the_seeds_and_the_stops() {
    let mut store = Store::in_memory();
    let problem = Problem::squares(7, Class::SemiMagic);
    let first = Options { seeds: vec![5, 3, 5], trials: Some(9), ..Options::of(problem.clone()) };
    record(TaskKind::Estimate, &first, &mut store);
    let job = resolve(TaskKind::Estimate, &Options::default(), &store, |_| false, FRESH).unwrap();
    assert_eq!((job.spec.problem, job.seeds), (problem, vec![3, 5]));
    assert_eq!((job.stops, job.source), (first.stops(), RuleSource::Stored));
}

#[test]
fn a_comparison_changes_nothing_that_a_resumed_estimate_does() {
    let mut store = Store::in_memory();
    let first = Options { method: Some(cells()), trials: Some(9), ..Options::default() };
    record(TaskKind::Estimate, &first, &mut store);
    for entrants in [vec![cells()], vec![Method::Lines]] {
        record(TaskKind::Compare, &Options { entrants, ..Options::default() }, &mut store);
    }
    let job = resolve(TaskKind::Estimate, &Options::resuming("d".into()), &store, |_| false, FRESH)
        .unwrap();
    assert_eq!((job.spec.method, job.stops), (cells(), first.stops()));
}

#[test]
fn a_task_goes_on_with_its_own_work_and_refuses_any_other() {
    let mut store = Store::in_memory();
    let time = Some(Duration::from_secs(100));
    let first = Options { method: Some(cells()), seeds: vec![4], time, ..Options::default() };
    record(TaskKind::Estimate, &first, &mut store);
    let task = store.stored_runs().flat_map(StoredRun::latest_attempts).next().unwrap();
    let options = Options { task: Some(task.id.clone()), ..Options::default() };
    record(TaskKind::Estimate, &Options { seeds: vec![8], ..Options::default() }, &mut store);

    let job = resolve(TaskKind::Estimate, &options, &store, |_| false, FRESH).unwrap();
    assert!(job.stops_left().seconds < Some(100.0));
    assert_eq!((job.spec.method, job.seeds, job.stops), (cells(), vec![4], first.stops()));
    assert!(resolve(TaskKind::Count, &options, &store, |_| false, FRESH).is_err());
    assert!(
        resolve(TaskKind::Estimate, &Options { time, ..options }, &store, |_| false, FRESH)
            .is_err()
    );
}

#[test]
fn associative_squares_are_lifted_unless_their_run_was_begun_with_the_search() {
    for order in [7, 8, 9, 11] {
        let options = Options::of(Problem::squares(order, Class::Associative));
        let method = |kind, store: &Store| {
            resolve(kind, &options, store, |_| false, FRESH).unwrap().spec.method
        };
        let mut store = Store::in_memory();
        assert_eq!(method(TaskKind::Mean, &store), Method::Lifting);
        for (saved, expected) in [
            (Method::Series, Method::Lifting),
            (Method::Search, Method::Search),
            (Method::Series, Method::Search),
        ] {
            record(
                TaskKind::Estimate,
                &Options { method: Some(saved), ..options.clone() },
                &mut store,
            );
            assert_eq!(method(TaskKind::Estimate, &store), expected);
        }
    }
}
