//! The result of `replay`.

use comfy_table::CellAlignment;

use crate::results::{Agreement, Replayed};
use crate::text::layout::table;
use crate::text::words::{counted, grouped};

pub(super) fn replay(Replayed { streams, .. }: &Replayed) -> String {
    let rows = streams.iter().map(|stream| {
        let (seed, trials) =
            (format!("seed {}", stream.seed), format!("{} trials", grouped(stream.trials)));
        vec![stream.sampler.clone(), seed, trials, stream.agreement.to_string()]
    });
    let same = streams.iter().filter(|stream| stream.agreement == Agreement::Same).count();
    format!(
        "{}\n{} of {} replayed to the same digits.\n",
        table(rows, CellAlignment::Left),
        grouped(same as u64),
        counted(streams.len(), "stream")
    )
}
