//! The result of `replay`.

use comfy_table::CellAlignment;
use itertools::Itertools;

use super::page::{MAX_ROWS, rest_of_list};
use crate::results::{Agreement, Replayed};
use crate::text::layout::table;
use crate::text::words::{counted, grouped};

pub(super) fn replay(Replayed { streams, .. }: &Replayed) -> String {
    let worst_first = streams.iter().sorted_by_key(|stream| {
        (!matches!(stream.agreement, Agreement::Differs(_)), stream.agreement == Agreement::Same)
    });
    let rows = worst_first.take(MAX_ROWS).map(|stream| {
        let (seed, trials) =
            (format!("seed {}", stream.seed), format!("{} trials", grouped(stream.trials)));
        vec![stream.sampler.clone(), seed, trials, stream.agreement.to_string()]
    });
    let same = streams.iter().filter(|stream| stream.agreement == Agreement::Same).count();
    format!(
        "{}\n{}{} of {} replayed to the same digits.\n",
        table(rows, CellAlignment::Left),
        rest_of_list(streams.len(), MAX_ROWS, "more stream"),
        grouped(same as u64),
        counted(streams.len(), "stream")
    )
}
