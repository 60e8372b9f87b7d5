//! A program that uses all that release 0.3.0 added to the API. It must never be changed: if it
//! stops compiling or passing, a user's program does too.

use std::fmt::{Debug, Display};
use std::ops::ControlFlow::Continue;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use magicount::parse::{self, Seeds};
use magicount::{
    Batch, Cancel, CaseEstimate, CellRange, CellSchedule, Class, Compare, Comparison,
    ComparisonRow, Computer, Count, Counted, Error, Event, Filler, Job, Layout, Mean, MeanEstimate,
    Means, Method, Outcome, Problem, Published, Remedy, Replay, Replayed, Report, RowStatus,
    RunStatus, Sample, SamplerFindings, SeedFindings, Shard, Shares, Simd, Spread, Square, State,
    Status, Stop, Summary, TaskStatus, Vocabulary, WeightedTrial, Wide,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const TRIANGLE: &str = "symmetries = 6\n[[lines]]\nsum = 9\ncells = ['a b c', 'c d e', 'e f a']";
const HOUR: Duration = Duration::from_secs(3600);
const WORDS: Vocabulary = Vocabulary::new(|remedy: Remedy| format!("<{remedy:?}>"));

fn shared<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug>() {}
fn cloned<T: Clone>() {}
fn copied<T: Copy>() {}
fn compared<T: PartialEq>() {}
fn equated<T: Eq>() {}
fn ordered<T: Ord>() {}
fn made<T: Default>() {}
fn shown<T: Display>() {}
fn parsed<T: FromStr<Err = Error>>() {}
fn serialised<T: Serialize>() {}
fn deserialised<T: DeserializeOwned>() {}

#[test]
fn the_types_keep_their_traits() {
    macro_rules! each {
        ($bound:ident: $($type:ty),*) => { $($bound::<$type>();)* };
    }
    each!(shared: Batch, CaseEstimate, CellSchedule, Compare, Comparison, ComparisonRow, Computer);
    each!(shared: Mean, MeanEstimate, Means, Published, Remedy, RowStatus, RunStatus, SeedFindings);
    each!(shared: Seeds, Shard, Shares, Spread, State, Status, TaskStatus, Vocabulary);
    each!(shared: WeightedTrial);
    each!(cloned: Batch, Compare, Computer, Mean, Means, SeedFindings, Seeds, Shares, TaskStatus);
    each!(copied: CaseEstimate, CellSchedule, MeanEstimate, Published, Remedy, RowStatus, Shard);
    each!(copied: Spread, State, Vocabulary, WeightedTrial);
    each!(compared: CaseEstimate, MeanEstimate, SeedFindings, Spread, WeightedTrial);
    each!(equated: Remedy, Shard);
    each!(ordered: CellSchedule, Computer, RowStatus, State);
    each!(made: Batch, CellSchedule, Count, Job, Seeds, Vocabulary);
    each!(shown: magicount::Agreement, CellSchedule, Comparison, Counted, Means, Outcome, Remedy);
    each!(shown: Report, Shard, Shares);
    each!(parsed: CellSchedule, Shard);
    each!(serialised: Comparison, Computer, Counted, Means, Outcome, Replayed, Report, RunStatus);
    each!(serialised: Shares, Spread, State, Status, TaskStatus);
    each!(deserialised: Computer);
}

#[test]
fn the_new_choices_keep_their_names() -> Result<(), Error> {
    use Remedy::*;
    let remedies = [
        &[Estimate, EstimateProblem, EstimateWithMethod, ResumeEstimate, ResumeIn, Schedule][..],
        &[CompareIn, Seeds, SeedColumn, ResumeCount, Report, ListSeeds, Replay, SelfTest],
        &[Method("lines"), SamplerVersion, Directory, EstimateTime, CountTime, Shard, CountIn],
        &[Trials, Precision, Threads, AutoSimd, Cpu, Gpu, Adapter],
        &[LayoutOrder, LayoutLabels, LayoutSideBySide],
    ];
    assert!(remedies.concat().iter().all(|remedy| !remedy.to_string().is_empty()));
    assert_eq!(Precision.to_string(), "`Job::precision`");

    let states = [State::Running, State::Silent, State::Stopped, State::Finished];
    let names = r#"["running","silent","stopped","finished"]"#;
    assert!(states.is_sorted() && serde_json::to_string(&states).unwrap() == names);
    assert_eq!(serde_json::to_string(&Stop::Stalled).unwrap(), "\"stalled\"");
    let statuses =
        [RowStatus::Measured, RowStatus::Predicted, RowStatus::TooFewHits, RowStatus::OutOfReach];
    assert!(statuses.is_sorted());

    let schedule: CellRange = "2..8,16x2".parse::<CellSchedule>()?;
    assert_eq!([2, 9, 16usize].map(|cell| schedule.draws(cell)), [Some(1usize), None, Some(2)]);
    assert_eq!("tuned".parse(), Ok(CellSchedule::TUNED));
    Ok(())
}

#[test]
fn the_notations_are_read() -> Result<(), Error> {
    let seeds: Seeds = parse::seeds("3,1..3")?;
    let (list, warnings): (Vec<u64>, Vec<String>) = (seeds.to_vec(), seeds.warnings());
    assert_eq!((list, warnings.len()), (vec![1, 2, 3], 1));
    assert_eq!((parse::seed("0x10")?, parse::count("1e5")?), (16u64, 100_000u64));
    assert_eq!((parse::time("1h")?, parse::precision("50%")?), (HOUR, 0.5f64));

    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("seeds.csv");
    std::fs::write(&path, "a,b\n1,7\n2,8\n").unwrap();
    assert_eq!(parse::seed_file(&path, Some("b"), Vocabulary::default())?.to_vec(), [7, 8]);
    assert_eq!(Square::parse_as("1", Layout::new().vocabulary(WORDS))?.len(), 1);
    assert_eq!(Problem::from_figure(TRIANGLE)?.symmetries_in_digits(), String::from("6"));
    Ok(())
}

#[test]
fn a_run_shows_its_seeds_its_cases_and_its_tasks() -> Result<(), Error> {
    let scratch = tempfile::tempdir().unwrap();
    let [run, hits, again] = ["run", "hits.csv", "again.csv"].map(|name| scratch.path().join(name));
    let job = Job::default().order(6usize).class(Class::Magic).vocabulary(WORDS).seeds([1, 2]);
    let tuned = job.clone().method(Method::Cells(CellSchedule::TUNED)).trials(20);
    tuned.trials_out(&hits).directory(&run).run()?;
    job.trials(9).directory(&run).run()?;
    let outcome = Job::resume(&run).saved_sampler("tuned").vocabulary(WORDS).run()?;
    assert!(outcome.warnings().any(|warning| warning.contains("<Precision>")));

    let report = Report::read_with([&run], WORDS)?.sampler("cells")?.precision(0.01f64);
    let [found]: &[SamplerFindings] = report.results()[0].samplers() else { panic!("one sampler") };
    let CaseEstimate { name, estimate, standard_error, variance, .. } =
        found.cases().next().unwrap();
    let figures: [Option<Wide>; 3] = [estimate, standard_error, variance];
    assert!(name == "A" && figures.iter().all(Option::is_some));
    let SeedFindings { seed, summary, z, cases, .. } = found.seed_findings().last().unwrap();
    let (z, cases): (Option<f64>, Vec<CaseEstimate>) = (z, cases);
    assert!(seed == 2u64 && summary.trials == 20 && z.is_some() && cases.len() == 2);
    let shape: [Option<f64>; 2] = [summary.skewness, summary.kurtosis];
    assert!(shape.iter().all(Option::is_some));
    let Spread { ratio, chi_squared, degrees_of_freedom, p_value, .. } =
        found.seed_spread().unwrap();
    assert!(degrees_of_freedom == 1usize && ratio == chi_squared.sqrt() && p_value <= 1.0f64);

    Replay::new(&run).seeds([1]).trials_out(&again).vocabulary(WORDS).run()?;
    assert!([hits, again].iter().all(|path| path.metadata().unwrap().len() > 100));
    let _: fn(Replay, &'static str) -> Replay = Replay::adapter;

    assert_eq!(Status::read([&run])?.runs.len(), 1);
    let status = Status::read_with([&run], WORDS)?;
    assert!(!status.has_silent_task() && !status.is_active());
    let Status { mut runs, warnings, .. } = status;
    let RunStatus { path, state, findings, share_done, tasks, .. } = &runs[0];
    let (path, warnings): (&PathBuf, Vec<String>) = (path, warnings);
    assert!(*path == run && warnings.is_empty() && tasks.len() == 2);
    assert_eq!((*state, *share_done), (Some(State::Finished), Some(1.0f64)));
    let Computer { release, processor, backend, host, .. } = findings.computers()[0].clone();
    let texts: [String; 4] = [release, processor, backend, host];
    assert_eq!(texts[0], env!("CARGO_PKG_VERSION"));

    let RunStatus { trials_per_second, seconds_left, seconds_since_save, mut tasks, .. } =
        runs.remove(0);
    let times: [Option<f64>; 3] = [trials_per_second, seconds_left, seconds_since_save];
    assert_eq!(times.map(|time| time.is_some()), [false, true, true]);
    let task: TaskStatus = tasks.remove(0);
    let TaskStatus { state, computer, pid, slurm_job, sampler, seeds, restart, .. } = task.clone();
    let _: (Computer, Option<String>, f64) = (computer, slurm_job, task.seconds_since_save);
    let _: &Option<String> = &restart;
    assert!(state == State::Finished && pid == std::process::id() && restart.is_none());
    assert_eq!((sampler, seeds), ("lines-v2-magic-6".to_owned(), Some("1..2".to_owned())));
    assert_eq!((task.trials, task.trials_per_second), (18u64, None::<f64>));
    Ok(())
}

#[test]
fn a_published_count_is_read() {
    let published = Published::of(&Problem::squares(4, Class::Magic)).unwrap();
    let texts: [&'static str; 3] = [published.text(), published.source(), published.citation()];
    let others: [Option<&'static str>; 2] = [published.uncertainty(), published.dispute()];
    assert!(texts[0] == "880" && others == [None; 2] && published.is_exact());
    let figures: [Wide; 2] = [published.value(), published.standard_error()];
    assert_eq!(figures.map(Wide::to_f64), [880.0, 0.0]);
    let outcome = Job::new(4, Class::Magic).seeds([1]).trials(500).run().unwrap();
    assert!(published.z(outcome.summary()).is_some_and(|z: f64| z.abs() < 4.0));
}

#[test]
fn a_count_is_made_in_shards() -> Result<(), Error> {
    let directory = tempfile::tempdir().unwrap();
    let count = Count::default().order(4usize).class(Class::Magic).vocabulary(WORDS);
    let count = count.directory(directory.path());
    let first = count.clone().shard(Shard::new(0u64, 2u64)?).run()?;
    let estimate: Option<&Summary> = first.estimate();
    assert!(first.count().is_none() && first.stopped_by() == Stop::Trials && estimate.is_some());
    assert!(Count::was_last_in(directory.path()));
    assert_eq!(count.shard("1/2".parse()?).run()?.count(), Some("880"));
    Ok(())
}

#[test]
fn methods_are_compared() -> Result<(), Error> {
    let directory = tempfile::tempdir().unwrap();
    let compare = Compare::new([Method::Lines]).directory(directory.path()).vocabulary(WORDS);
    let measuring = compare.clone().seeds([1]).trials(300u64).time(HOUR).threads(2usize);
    let comparison: Comparison =
        measuring.filler(Filler::Fast).run_with(&Cancel::new(), |event| {
            if let Event::Activity { task, elapsed, remaining, .. } = event {
                let _: (&str, Duration, Option<Duration>) = (task, elapsed, remaining);
            }
        })?;
    let (recommended, failures): (Option<CellSchedule>, &[Error]) =
        (comparison.recommended(), comparison.failures());
    assert!(recommended.is_none() && failures.is_empty());
    assert_eq!(comparison.stopped_by(), Stop::Trials);

    let [row]: &[ComparisonRow] = comparison.rows() else { panic!("one row") };
    assert_eq!((row.method(), row.label()), (Method::Lines, "lines".to_owned()));
    assert!(row.status() == RowStatus::Measured && row.findings().summary().trials == 300);
    let [low, high]: [f64; 2] = row.cost_interval95().unwrap();
    assert!((low..high).contains(&row.cost().unwrap()) && row.seconds_per_trial() > Some(0.0f64));
    let variance: Option<Wide> = row.variance();
    assert_eq!(compare.saved().run()?.rows()[0].variance(), variance);
    let _: fn(Compare) -> Compare = Compare::optimize;
    Ok(())
}

#[test]
fn means_and_shares_are_estimated() -> Result<(), Error> {
    let mean = Mean::new(Problem::squares(6, Class::Magic)).method(Method::Lines).seeds([1]);
    let mean = mean.trials(70u64).time(HOUR).precision(1e-9f64).threads(2usize).simd(Simd::Auto);
    let mean = mean.vocabulary(WORDS);
    let means: Means = mean.run(|square: &[i64]| square[1] as f64)?;
    assert!(means.count().trials == 70 && means.solutions() == 70 * 128u64);
    assert_eq!((means.seeds(), means.stopped_by()), (&[1u64][..], Stop::Trials));
    assert_eq!(means.warnings().collect::<Vec<&str>>().len(), 1);
    let [found]: &[MeanEstimate] = means.estimates() else { panic!("one mean") };
    let MeanEstimate { mean: value, standard_error, total, total_error, .. } = *found;
    let _: (Option<f64>, [Option<Wide>; 2]) = (standard_error, [total, total_error]);
    assert!((value.unwrap() - 18.669_202_623_027f64).abs() < 1e-9);
    let [low, high]: [f64; 2] = found.interval95().unwrap();
    assert!(low < high && found.relative_error() < Some(0.1f64));
    assert!(!found.is_exact() && !found.is_reliable());

    let evaluate = |square: &[i64], values: &mut [f64]| values[0] = square[1] as f64;
    let many = mean.run_many(1usize, evaluate)?;
    let observed = mean.run_with(&Cancel::new(), |_: Event<'_>| {}, 1usize, evaluate)?;
    // The function of a batch need not be one that other threads could call.
    let batches = std::rc::Rc::new(std::cell::Cell::new(0));
    let of_batch = |batch: Batch| {
        let (cells, trials): (&Vec<i64>, &Vec<WeightedTrial>) = (&batch.cells, &batch.trials);
        let WeightedTrial { seed, number, value, solutions, .. } = trials[0];
        assert!(seed == 1u64 && number < 70u64 && value > Wide::default());
        assert!(solutions == 128usize && cells.len() == 36 * batch.solutions());
        batches.set(batches.get() + 1);
        Continue(cells.chunks(36).map(|square| square[1] as f64).collect::<Vec<f64>>())
    };
    let batched = mean.run_batches(&Cancel::new(), |_: Event<'_>| {}, 1usize, of_batch)?;
    assert!([many, observed, batched].iter().all(|other| other.estimates() == [*found]));
    assert!(batches.get() > 0);

    let shares: Shares = mean.shares_with(&Cancel::new(), |_: Event<'_>| {})?;
    let corner: Option<MeanEstimate> = shares.get(0usize, 0usize, 1usize);
    assert!(corner.is_some() && corner == mean.shares()?.get(0, 0, 1));
    assert!(!shares.is_exact() && !shares.is_reliable() && shares.means().seeds() == [1]);
    Ok(())
}

#[test]
fn a_sample_has_its_version_and_is_observed() -> Result<(), Error> {
    let sample = Sample::new(Problem::from_figure(TRIANGLE)?).sampler_version(1u32);
    let sample = sample.vocabulary(WORDS);
    assert_eq!(sample.chosen_method(), Method::Search);
    let sampled = sample.run_observed(&Cancel::new(), |_: Event<'_>| {}, |_: &[i64]| Continue(()));
    assert_eq!(sampled?.count, 1);
    Ok(())
}
