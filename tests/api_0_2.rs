//! A program that uses all that release 0.2.0 added to the API. It must never be changed: if it
//! stops compiling or passing, a user's program does too.

use std::fmt::{Debug, Display};
use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::time::Duration;

use magicount::{
    Agreement, Cancel, Class, Count, Counted, Device, Error, Event, Filler, Findings, Job, Layout,
    Method, Problem, Replay, Replayed, ReplayedStream, Report, Sample, Sampled, SamplerFindings,
    Simd, Square, Stop, Summary, Verdict,
};

const TRIANGLE: &str = "symmetries = 6\n[[lines]]\nsum = 9\ncells = ['a b c', 'c d e', 'e f a']";
const HOUR: Duration = Duration::from_secs(3600);

fn shared<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug>() {}
fn cloned<T: Clone>() {}
fn compared<T: Eq>() {}
fn copied<T: Copy + Default>() {}
fn named<T: Ord + Display>() {}

#[test]
fn the_types_keep_their_traits() {
    macro_rules! each {
        ($bound:ident: $($type:ty),*) => { $($bound::<$type>();)* };
    }
    each!(shared: Agreement, Count, Counted, Findings, Layout, Problem, Replay, Replayed);
    each!(shared: ReplayedStream, Report, Sample, Sampled, SamplerFindings);
    each!(cloned: Agreement, Count, Counted, Problem, Replay, Replayed, ReplayedStream, Sample);
    each!(cloned: Event<'_>, Sampled);
    each!(compared: Agreement, Error);
    each!(copied: Layout);
    each!(named: Problem);
}

#[test]
fn the_new_choices_keep_their_names() {
    let classes = [Class::Associative, Class::Pandiagonal, Class::Ultramagic];
    assert!(classes.is_sorted() && Class::SemiMagic < classes[0]);
    let names = r#"["associative","pandiagonal","ultramagic"]"#;
    assert_eq!(serde_json::to_string(&classes).unwrap(), names);
    assert_eq!(serde_json::to_string(&Stop::Proof).unwrap(), "\"proof\"");
    assert_ne!(Method::Search, Method::Series);
}

#[test]
fn a_problem_is_a_class_or_a_figure() -> Result<(), Error> {
    const SQUARES: Problem = Problem::squares(3, Class::Magic);
    assert_eq!((SQUARES.order(), SQUARES.class()), (Some(3usize), Some(Class::Magic)));
    assert_eq!((SQUARES.symmetries(), &*SQUARES.cell_names()[1]), (8u64, "r1c2"));
    assert_eq!(SQUARES.to_string(), "magic squares of order 3");

    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("triangle.toml");
    std::fs::write(&path, TRIANGLE).unwrap();
    let figure = Problem::from_figure(TRIANGLE)?;
    assert_eq!(Problem::from_figure_file(&path)?, figure);
    assert_eq!((figure.order(), figure.class(), figure.symmetries()), (None, None, 6));
    assert!(matches!(Problem::from_figure("values = 1.5"), Err(Error::Input(_))));
    Ok(())
}

#[test]
fn a_run_is_resumed_reported_and_replayed() -> Result<(), Error> {
    let scratch = tempfile::tempdir().unwrap();
    let [run, merged] = ["run", "merged"].map(|name| scratch.path().join(name));
    let problem = Problem::squares(6, Class::Magic);
    Job::of(problem.clone()).sampler_version(1u32).seeds([1, 2]).trials(9).directory(&run).run()?;
    let mut notes: Vec<String> = Vec::new();
    let outcome = Job::resume(&run).trials(300).run_with(&Cancel::new(), |event| {
        if let Event::Note(note) = event {
            notes.push(note.to_owned());
        }
    })?;
    assert!(notes[0].contains("`Job::sampler_version`"));

    let findings: &Findings = outcome.findings();
    assert!(findings.problem() == &problem && findings.summary() == outcome.summary());
    assert_eq!(findings.warnings().collect::<Vec<&str>>().len(), 0);
    let [sampler]: &[SamplerFindings] = findings.samplers() else { panic!("one sampler") };
    assert!(sampler.name() == "lines-v1-magic-6" && sampler.is_pooled());
    let seeds: Vec<(u64, Summary)> = sampler.seeds().collect();
    assert_eq!((seeds[1].0, seeds[1].1.trials, sampler.summary().trials), (2, 300, 600));
    let summary = outcome.summary();
    assert!(!summary.is_exact() && !summary.is_approximate());
    let errors: [Option<f64>; 2] = [summary.systematic_error, summary.sampling_error];
    assert_eq!(errors, [None, summary.relative_error()]);
    assert_eq!(summary.seconds_for(0.5), Some(0.0));

    let report = Report::read([&run])?;
    report.write_into(&merged)?;
    let (results, faults): (&[Findings], &[Error]) = (report.results(), report.faults());
    assert!(results[0].summary().estimate == summary.estimate && faults.is_empty());
    assert_eq!(report.warnings().collect::<Vec<&str>>().len(), 0);

    let replay = Replay::new(PathBuf::from(&merged)).seeds([2]).threads(1).simd(Simd::Auto);
    let replay = replay.filler(Filler::Fast).device(Device::Cpu);
    assert!(replay.run_with(&Cancel::new(), |_: Event<'_>| {})?.passed());
    let Replayed { streams, faults, .. } = replay.run()?;
    let ReplayedStream { sampler, seed, trials, agreement, .. } = streams[0].clone();
    assert_eq!((sampler, seed, trials), ("lines-v1-magic-6".to_owned(), 2u64, 300u64));
    assert_eq!((agreement, faults), (Agreement::Same, Vec::<Error>::new()));
    let release = || String::from("0.0.1");
    let others = [Agreement::Retired(release()), Agreement::Newer(release())];
    assert!(others.iter().all(|other| *other != Agreement::Differs(1u64)));
    assert_ne!(Agreement::Interrupted, Agreement::Same);
    Ok(())
}

#[test]
fn a_count_is_made_resumed_and_listed() -> Result<(), Error> {
    let directory = tempfile::tempdir().unwrap();
    let count = Count::new(Problem::squares(4, Class::Magic)).time(HOUR).threads(2);
    let counted: Counted = count.clone().simd(Simd::Auto).directory(directory.path()).run()?;
    assert_eq!((counted.count(), counted.arrangements()), (Some("880"), Some("7040")));
    assert!(counted.stopped_by() == Stop::Proof && counted.failures().is_empty());
    let resumed = Count::resume(directory.path()).run_with(&Cancel::new(), |_: Event<'_>| {})?;
    assert_eq!(resumed.count(), Some("880"));
    assert!(Report::read([directory.path()])?.results()[0].summary().is_exact());

    let mut listed = 0;
    let take = |solution: &[i64]| {
        listed += solution.len();
        ControlFlow::Continue(())
    };
    assert_eq!(count.list(&Cancel::new(), |_: Event<'_>| {}, take)?.count(), Some("880"));
    assert_eq!(listed, 880 * 16);
    Ok(())
}

#[test]
fn squares_are_drawn_and_read_with_a_layout() -> Result<(), Error> {
    let sample = Sample::new(Problem::squares(6, Class::Magic)).method(Method::Lines).seed(1u64);
    let sample = sample.count(2u64).time(HOUR).threads(2).simd(Simd::Auto);
    let squares: Vec<Vec<i64>> = sample.run()?;
    assert_eq!(squares[0][..6], [11, 33, 17, 10, 5, 35]);
    let Sampled { seed, count, stopped_by, distance_from_uniform, .. } =
        sample.run_with(&Cancel::new(), |_: &[i64]| ControlFlow::Continue(()))?;
    assert_eq!((seed, count, stopped_by), (1u64, 2u64, Stop::Trials));
    assert_eq!(distance_from_uniform, None::<f64>);

    let layout = Layout::new().order(2usize).labels(1usize).side_by_side();
    let read = Square::parse_as("9 1 2  5 6\n9 3 4  7 8", layout)?;
    let Verdict { ultramagic, .. } = read[1].verify();
    assert!(read.len() == 2 && !ultramagic);
    Ok(())
}
