//! What a file of seeds says about an estimate, if it is a report that names their samplers.

use itertools::Itertools;

use crate::Error;
use crate::figure::Problem;
use crate::jobs::options::Options;
use crate::methods::Spec;
use crate::store::Store;
use crate::text::printout::regex;
use crate::text::words::quoted;
use crate::text::{Remedy, message};

/// The options with the file's problem and method, where neither they nor the directory name one.
pub(super) fn with_sampler_of_seeds(options: &Options, store: &Store) -> Result<Options, Error> {
    let is_named = options.problem.is_some() || !store.is_empty();
    let named = is_named.then(|| super::problem(options, store)).transpose()?;
    let spec = |name: &String| {
        let key = || {
            regex!(r"-v\d+-([a-z-]+-\d+)")
                .captures(name)
                .and_then(|found| Problem::from_key(&found[1], None))
        };
        let spec = Spec::parse(name, &named.clone().or_else(key)?)?;
        let has_method = options.method.is_none_or(|method| {
            method == spec.method || options.lacks_schedule && spec.method.schedule().is_some()
        });
        (has_method && options.amend(&spec.problem) == spec.problem).then_some(spec)
    };
    let mut specs = Vec::from_iter(options.samplers_of_seeds.iter().filter_map(spec));

    let run = named.as_ref().and_then(|problem| store.stored_run(problem));
    let saved = Vec::from_iter(
        run.iter().flat_map(|run| run.past_workloads().filter_map(|name| run.spec(name))),
    );
    if let (Some(last), None, [_, ..]) = (saved.first(), options.method, &specs[..]) {
        specs.retain(|spec| saved.iter().any(|saved| saved.method == spec.method));
        specs.extend(specs.is_empty().then(|| Spec::clone(last)));
    }
    let specs =
        Vec::from_iter(specs.into_iter().unique_by(|spec| (spec.problem.key(), spec.method)));
    let is_of_figure = |name: &&String| {
        name.contains("-figure-") && !is_named && options.order.is_none() && options.class.is_none()
    };
    match (&specs[..], options.samplers_of_seeds.iter().find(is_of_figure)) {
        ([], Some(name)) => Err(Error::input(message!(
            "the seeds were run with ",
            quoted(name),
            ", on a figure that their file does not hold: name it with ",
            Remedy::Figure
        ))),
        ([], None) => Ok(options.clone()),
        ([spec], _) => Ok(Options {
            problem: Some(spec.problem.clone()),
            method: Some(spec.method),
            ..options.clone()
        }),
        (several, _) => Err(Error::input(message!(
            "the seeds were run with several samplers, ",
            several.iter().map(Spec::name).join(" and "),
            ": choose one with ",
            Remedy::Sampler
        ))),
    }
}
