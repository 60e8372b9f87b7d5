//! Python's words for the remedies in the library's messages.

use magicount::{Remedy, Vocabulary};

pub const KEYWORDS: Vocabulary = Vocabulary::new(keyword_or_function);

fn keyword_or_function(remedy: Remedy) -> String {
    let words = match remedy {
        Remedy::Method(name) => return format!("method=\"{name}\""),
        Remedy::Estimate => "`magicount.estimate`",
        Remedy::EstimateProblem => "`magicount.estimate(order=…, class_=…)`",
        Remedy::EstimateWithMethod => "`magicount.estimate(method=…)`",
        Remedy::ResumeEstimate | Remedy::ResumeCount => "`magicount.resume`",
        Remedy::ResumeIn => "`magicount.resume` on",
        Remedy::Sampler => "order=, class_=, method= or mc_cells=",
        Remedy::Figure => "figure=",
        Remedy::Schedule => "with mc_cells set to",
        Remedy::SeedColumn => "seed_column=",
        Remedy::Report => "`magicount.report`",
        Remedy::ListSeeds => "`magicount.report(…).seeds`",
        Remedy::Replay => "the command `magicount replay`",
        Remedy::SelfTest => "the command `magicount selftest`",
        Remedy::Directory => "run=",
        Remedy::EstimateTime | Remedy::CountTime => "time=",
        Remedy::Shard => "shard=",
        Remedy::Trials => "trials=",
        Remedy::Precision => "precision=",
        Remedy::Threads => "threads=",
        Remedy::AutoSimd => "simd=\"auto\"",
        Remedy::Shares => "`magicount.shares(run=…)`",
        Remedy::Mean => "`magicount.mean(function, run=…)`",
        Remedy::Histogram => "`magicount.histogram(function, bins=…, run=…)`",
        Remedy::Name => "name=",
        Remedy::Status => "`magicount.status`",
        Remedy::TaskIn => "magicount resume",
        Remedy::Task => "--task",
        Remedy::TrialsOut => "--trials-out",
        Remedy::Cpu => "device=\"cpu\"",
        other => return other.to_string(),
    };
    words.into()
}
