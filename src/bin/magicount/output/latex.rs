//! A table in the largest type in which it fits the page of a plain `article`.

use super::table::{Cell, Table};

/// In points, with a little to spare, since the widths here are estimates.
const PAGE_WIDTH: f64 = 340.0;

/// A table of more lines than this may not fit on a page.
const MAX_LINES_ON_PAGE: usize = 30;

/// Longer words are wrapped. This is in ems, as are the widths of characters.
const MAX_WORDS_WIDTH: f64 = 13.0;

#[derive(Clone, Copy)]
struct Style {
    size: &'static str,
    /// The points in an em, and on each side of a column.
    em: f64,
    padding: u32,
    /// Whether a power of ten stands below its digits.
    is_stacked: bool,
}

const STYLES: [Style; 6] = [
    Style { size: "normalsize", em: 10.0, padding: 6, is_stacked: false },
    Style { size: "small", em: 9.25, padding: 4, is_stacked: false },
    Style { size: "footnotesize", em: 8.5, padding: 3, is_stacked: false },
    Style { size: "small", em: 9.25, padding: 4, is_stacked: true },
    Style { size: "footnotesize", em: 8.5, padding: 3, is_stacked: true },
    Style { size: "scriptsize", em: 7.97, padding: 2, is_stacked: true },
];

/// About its width in Computer Modern.
fn width_of(text: &str) -> f64 {
    let of_char = |c| match c {
        '.' | ',' | 'i' | 'l' | 'j' => 0.28,
        ' ' | '(' | ')' | 'f' | 'r' | 's' | 't' => 0.39,
        '0'..='9' => 0.5,
        'a'..='z' if c != 'm' && c != 'w' => 0.53,
        _ => 0.8,
    };
    text.chars().map(of_char).sum()
}

impl Style {
    /// A cell's LaTeX, and its width.
    fn set(self, cell: &Cell) -> (String, f64) {
        let (text, marks) = match cell {
            Cell::Words(text) if text.contains([' ', ',']) && width_of(text) > MAX_WORDS_WIDTH => {
                let text = escaped(text).replace(',', ",\\allowbreak{}");
                let wrapped =
                    format!("\\parbox[t]{{{MAX_WORDS_WIDTH}em}}{{\\raggedright {text}\\strut}}");
                return (wrapped, MAX_WORDS_WIDTH);
            }
            Cell::Words(text) => return (escaped(text), width_of(text)),
            Cell::Number(text, marks) => (text, marks),
        };
        let marks_width = 0.5 * marks.chars().count() as f64;
        let marks = escaped(marks);
        let Some((digits, power)) = text.split_once('e') else {
            // In a formula, a bare comma is followed by a space.
            let digits = text.replace(',', "{,}");
            return (format!("${digits}${marks}"), width_of(text) + marks_width);
        };
        let power_width = width_of("×10") + 0.85 * width_of(power) + marks_width;
        if self.is_stacked {
            let lines = format!("${digits}$\\\\$\\times 10^{{{power}}}${marks}");
            let stack = format!("\\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\\end{{tabular}}");
            (stack, width_of(digits).max(power_width))
        } else {
            (format!("${digits} \\times 10^{{{power}}}${marks}"), width_of(digits) + power_width)
        }
    }

    fn fits(self, table: &Table) -> bool {
        let widths = table.rendered(|cell| self.set(cell).1);
        let widest = |column: usize| widths.iter().map(|row| row[column]).fold(0.0, f64::max);
        let gaps = table.columns.len().saturating_sub(1) as f64 * f64::from(2 * self.padding);
        (0..table.columns.len()).map(widest).sum::<f64>() * self.em + gaps <= PAGE_WIDTH
    }
}

impl Table {
    /// It has the rules of `booktabs` if that is loaded. A long table needs `longtable`, which
    /// repeats the headings on each page.
    pub fn latex(&self) -> String {
        let style = STYLES.into_iter().find(|style| style.fits(self));
        let style @ Style { size, padding, is_stacked, .. } =
            style.unwrap_or(STYLES[STYLES.len() - 1]);
        let rows = self.rendered(|cell| style.set(cell).0);
        let alignments =
            self.columns.iter().map(|column| if column.is_flush_left() { 'l' } else { 'r' });
        let alignments = String::from_iter(alignments);
        let header = rows[0].join(" & ");
        let end = if is_stacked { "\\\\[3pt]" } else { "\\\\" };
        let body =
            String::from_iter(rows[1..].iter().map(|row| format!("{} {end}\n", row.join(" & "))));
        let notes = escaped(&self.shown_notes());
        let is_long = rows.len() * if is_stacked { 2 } else { 1 } > MAX_LINES_ON_PAGE;
        let (comment, name, end_of_header) = if is_long {
            let comment =
                "% This table can break across pages, and needs \\usepackage{longtable}.\n";
            (comment, "longtable", "\\endhead\n")
        } else {
            ("", "tabular", "")
        };
        let start = if is_long { "" } else { "\\noindent" };
        format!(
            r"{comment}{{\{size}\tabcolsep={padding}pt\medmuskip=0mu
\providecommand\toprule\hline\providecommand\midrule\hline\providecommand\bottomrule\hline
{start}\begin{{{name}}}{{@{{}}{alignments}@{{}}}}
\toprule
{header} \\
\midrule
{end_of_header}{body}\bottomrule
\end{{{name}}}
\par\smallskip\noindent\footnotesize\raggedright
{notes}\par}}
"
        )
    }
}

/// Each character, and how a formula writes it.
const SYMBOLS: &str = r"
    α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu µ\mu
    ν\nu ξ\xi οo π\pi ρ\rho σ\sigma ς\varsigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega Γ\Gamma
    Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega ≤\le ≥\ge ≠\ne ≈\approx
    ≡\equiv ±\pm −- ×\times ÷\div ·\cdot ∞\infty ∑\sum ∏\prod √\surd ∈\in →\to ★\star °^\circ ²^2 ³^3";

/// Whether LaTeX's default fonts have this letter or mark.
fn is_set_as_text(c: char) -> bool {
    ('À'..='ž').contains(&c) && !"×÷ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(c) || "–—‘’“”…".contains(c)
}

fn escaped(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '†' => "\\dag{}".into(),
        // After the end of a row, these would be read as its options.
        '[' | '*' => format!("{{{c}}}"),
        _ if c.is_ascii() || is_set_as_text(c) => c.to_string(),
        _ => match SYMBOLS.split_whitespace().find_map(|entry| entry.strip_prefix(c)) {
            Some(formula) => format!("${formula}$"),
            None => format!("U+{:04X}", u32::from(c)),
        },
    });
    escaped.collect()
}
