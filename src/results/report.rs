//! Stored runs, merged.

use std::path::{Path, PathBuf};

use super::findings::{Findings, saved_proof};
use super::sampler_findings::SamplerFindings;
use crate::Error;
use crate::results::{MeanResult, SavedMean};
use crate::stats::Summary;
use crate::store::{Detail, Merge, Overlap, Store};
use crate::text::Vocabulary;
use crate::text::words::quoted;

/// Finished or live runs as one estimate for each problem, with every trial counted once.
///
/// ```
/// use magicount::{Class, Job, Report};
///
/// let directory = tempfile::tempdir().expect("a scratch directory");
/// Job::new(5, Class::Magic).seeds([1, 2]).trials(300).directory(directory.path()).run()?;
/// Job::resume(directory.path()).trials(500).run()?;
/// let report = Report::read([directory.path()])?;
/// assert_eq!(report.results()[0].summary().trials, 1000);
/// # Ok::<(), magicount::Error>(())
/// ```
#[derive(Debug)]
pub struct Report {
    /// Absolute, for reading all their records if they are to be written.
    paths: Vec<PathBuf>,
    merge: Merge,
    results: Vec<Findings>,
    means: Vec<MeanResult>,
    warnings: Vec<String>,
    faults: Vec<Error>,
    vocabulary: Vocabulary,
    pub(crate) precision: Option<f64>,
    pub(crate) lists_seeds: bool,
}

impl Report {
    /// Reads run directories, folders that hold some, or single files of one. Nothing is written.
    pub fn read(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self, Error> {
        Self::read_with(paths, Vocabulary::default())
    }

    /// The same, with these words for the remedies in errors and warnings.
    pub fn read_with(
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        // Only a sampler's earlier records are shown, in a plot.
        let merge =
            Merge::read(&paths, Detail::AllOfSamplers).map_err(|error| error.worded(vocabulary))?;
        let mut warnings: Vec<_> =
            merge.newer_files.iter().map(|(_, warning)| warning.clone()).collect();
        let (mut results, mut means) = (Vec::new(), Vec::new());
        for run in merge.stored_runs.values() {
            let problem = &run.problem;
            if !run.has_only_means() || saved_proof(run).is_some() {
                results.push(Findings::of(run, None, vocabulary));
            }
            let saved = SavedMean::all(run);
            if saved.len() < run.ledger.workloads().filter(|name| run.is_mean(name)).count() {
                warnings.push(format!("a mean of {problem} was run by a newer release, and is left out: install a newer magicount"));
            }
            means.extend(saved.iter().map(|mean| mean.result(run, vocabulary)));
        }
        if let ([], [], Some(newer)) = (&results[..], &means[..], warnings.last()) {
            return Err(Error::input(newer.clone()));
        }
        results.sort_by(|a, b| a.problem.cmp(&b.problem));
        let disputes =
            results.iter().flat_map(|findings| findings.disputes.clone()).map(Error::failure);
        let faults = merge
            .faults
            .iter()
            .cloned()
            .chain(disputes)
            .map(|fault| fault.worded(vocabulary))
            .collect();
        let paths =
            paths.into_iter().map(|path| std::path::absolute(&path).unwrap_or(path)).collect();
        Ok(Self {
            paths,
            merge,
            results,
            means,
            warnings,
            faults,
            vocabulary,
            precision: None,
            lists_seeds: false,
        })
    }

    /// Adds to its JSON how much more time each result needs for this relative error.
    #[must_use]
    pub fn precision(mut self, relative_error: f64) -> Self {
        self.precision = Some(relative_error);
        self
    }

    /// Adds to its text what each seed has found.
    #[must_use]
    pub fn per_seed(mut self) -> Self {
        self.lists_seeds = true;
        self
    }

    /// Keeps one sampler of each problem, and drops the problems that lack it. The sampler is given
    /// by its whole name, or by as much as picks it out: `lines-v2`, `cells`, `2..16` or `tuned`.
    /// The name of a saved mean keeps just that mean.
    pub fn sampler(mut self, name: &str) -> Result<Self, Error> {
        let list = |samplers: &mut dyn Iterator<Item = &SamplerFindings>| {
            Vec::from_iter(samplers.map(SamplerFindings::name)).join(", ")
        };
        let samplers =
            self.results.iter().flat_map(Findings::samplers).map(|found| found.name().into());
        let means = self.means.iter().filter_map(|mean| mean.means().name().map(quoted));
        let all = Vec::from_iter(samplers.chain(means)).join(", ");
        self.means.retain(|mean| mean.means().name() == Some(name));
        let text = quoted(name);
        for Findings { problem, mut samplers, computers, .. } in std::mem::take(&mut self.results) {
            samplers.retain(|found| {
                found.name() == name || found.spec.as_ref().is_some_and(|spec| spec.is_called(name))
            });
            match samplers.len() {
                0 => {}
                1 => self.results.push(Findings {
                    computers,
                    ..Findings::pooling(problem, samplers, None, self.vocabulary)
                }),
                _ => {
                    let names = list(&mut samplers.iter());
                    return Err(Error::input(format!(
                        "{text} fits several samplers: choose one of {names}"
                    )));
                }
            }
        }
        if self.results.is_empty() && self.means.is_empty() {
            return Err(Error::input(format!(
                "no sampler there is called {text}: choose one of {all}"
            )));
        }
        Ok(self)
    }

    /// What was written by a later release, and is left out in whole or in part.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    /// A result for each problem, by order and then by class.
    pub fn results(&self) -> &[Findings] {
        &self.results
    }

    /// The saved means, histograms and shares, by problem and then by name.
    pub fn means(&self) -> &[MeanResult] {
        &self.means
    }

    /// Damaged files and records that contradict each other. The results are sound all the same.
    pub fn faults(&self) -> &[Error] {
        &self.faults
    }

    /// Adds the merge to one run directory, which may be new.
    pub fn write_into(&self, directory: impl AsRef<Path>) -> Result<(), Error> {
        self.write(directory.as_ref()).map_err(|error| error.worded(self.vocabulary))
    }

    fn write(&self, directory: &Path) -> Result<(), Error> {
        if self.merge.stored_runs.len() > 1 {
            return Err(Error::input(
                "a run directory holds one order and class, or one figure, and these hold several: \
                 merge each into a directory of its own",
            ));
        }
        let target = Store::open(directory, &[])?;
        self.merge.stored_runs.values().try_for_each(|run| target.check_problem(&run.problem))?;
        Merge::read(&self.paths, Detail::All)?.write_into(target)
    }

    /// A sampler's estimate as its work grew: that of all its seeds, each cut at the same doubling
    /// length.
    pub fn history(&self, findings: &Findings, found: &SamplerFindings) -> Vec<Summary> {
        let Some(run) = self.merge.stored_runs.get(&findings.problem.key()) else {
            return Vec::new();
        };
        let longest =
            run.ledger.heads(&found.name).map(|(_, head)| head.trials()).fold(1, u64::max);
        let summary = |length| {
            let streams = run.ledger.streams(&found.name);
            let records =
                streams.filter_map(|(_, all)| all.iter().rfind(|each| each.trials() <= length));
            Summary::new(&records.map(|record| &record.work).sum(), found.calibration())
        };
        (0..=longest.ilog2()).map(|power| 1 << power).chain([longest]).map(summary).collect()
    }

    pub(crate) fn overlap(&self, findings: &Findings) -> Overlap {
        self.merge.overlap(&findings.problem.key())
    }
}
