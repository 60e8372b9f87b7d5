//! A drawing of Trump's fill order, with a schedule's random cells marked.

use super::CellSchedule;
use super::order::{Case, FREE_CELLS, IMAGES_PER_CASE, cell_name};

impl CellSchedule {
    /// A drawing of the order in which the cells are filled, with the random ones marked.
    pub fn fill_order(self) -> String {
        let cases = Case::BOTH.map(|case| draw(case, self));
        let has_several = (2..=FREE_CELLS).any(|cell| self.draws(cell) > Some(1));
        let several = if has_several { "[nxk] random: it draws k distinct values\n" } else { "" };
        format!(
            "Trump's fill order, with free cells {self} random\n\n{}\n\
         [n]  random: free cell n draws one of its\n     36 − m values, m cells being filled\n{several} \
         n   looped: free cell n tries every value\n \
         =   forced by its row, column or diagonal\n\
         (1)  free cell 1, which holds the −1\n",
            cases.join("\n")
        )
    }
}

fn draw(case: Case, schedule: CellSchedule) -> String {
    let mut marks = [const { String::new() }; 36];
    let mut factors = vec![IMAGES_PER_CASE.to_string()];
    for step in case.steps() {
        marks[step.cell] = match step.free_number {
            _ if step.forced_by.is_some() => "= ".into(),
            1 => "(1)".into(),
            number => match (schedule.draws(number), schedule.tried(case, number)) {
                (None, _) => format!("{number} "),
                (Some(1), (_, left)) => {
                    factors.push(left.to_string());
                    format!("[{number}]")
                }
                (Some(_), (draws, left)) => {
                    factors.push(format!("{left}/{draws}"));
                    format!("[{number}x{draws}]")
                }
            },
        };
    }
    let width = marks.iter().map(|mark| mark.len() + 1).fold(6, usize::max);
    let row =
        |marks: &[String]| marks.iter().map(|mark| format!("{mark:>width$}")).collect::<String>();
    let rows: Vec<_> = marks.chunks(6).map(|marks| row(marks).trim_end().to_owned()).collect();
    let conditions = case.conditions().iter().map(|pair| pair.map(cell_name).join(" < "));
    format!(
        "Case {}: −1 at {}\n  {}\n\n{}\n\n  weight {:.4e} = {}\n",
        case.name(),
        cell_name(case.first_cell()),
        conditions.collect::<Vec<_>>().join(", "),
        rows.join("\n"),
        schedule.weight(case),
        factors.join("·")
    )
}
