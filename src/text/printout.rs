//! What programming languages print around their numbers: prompts, and calls.

use std::borrow::Cow;

use regex_lite::Captures;

/// A regular expression that is compiled at its first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
pub(crate) use regex;

/// What follows the prompt of Python, IPython, Mathematica, MATLAB, Octave, Julia, Sage, R or a
/// shell, and whether that is a command. A line with no prompt is output.
pub(crate) fn after_prompt(line: &str) -> (&str, bool) {
    let prompt = regex!(
        r"^(?:(In ?\[[\d ]*\]|octave:\d*>)|(Out\[\d*\](?://\w+)?)|>>>?|> |julia>|sage:|\$ )[:= ]*"
    );
    let may_have_one = !line.starts_with(|first: char| first.is_ascii_digit());
    let Some(found) = may_have_one.then(|| prompt.captures(line)).flatten() else {
        return (line, false);
    };
    let rest = &line[found[0].len()..];
    // A Markdown quote begins as R's prompt does, and has no letters.
    (rest, found.get(1).is_some() || found.get(2).is_none() && rest.contains(char::is_alphabetic))
}

/// The line with each number or list taken out of the calls around it, as in `np.int64(8)`,
/// `c(8, 1, 6)` or `array2d(1..3, 1..3, […])`. A call with under `min_list` numbers may be a title.
pub(crate) fn without_calls(line: &str, min_list: usize) -> Cow<'_, str> {
    if !line.contains([')', '!']) {
        return line.into();
    }
    let scalar = regex!(r"([A-Za-z][\w.:]*)\((-?[\d.]+)\)");
    let is_type = regex!(r"(?i)\b(u?int\d*|integer|long|float\d*|big(int)?|mpz|some)$");
    let are_cells = scalar.find_iter(line).count() > 1;
    let line = scalar.replace_all(line, |call: &Captures| {
        call[if are_cells || is_type.is_match(&call[1]) { 2 } else { 0 }].to_owned()
    });
    let list = regex!(r"\b[A-Za-z][\w.]*(?:\(|!\[)([-\d.,\s]+)[)\]]");
    let line = list.replace_all(&line, |call: &Captures| {
        let is_list = call[1].split(',').count() >= min_list;
        if is_list { format!("[{}]", &call[1]) } else { call[0].to_owned() }
    });
    // Beside a list, keywords, bare numbers and chained methods only give its shape and type.
    let line = regex!(r"(\w\()(?:[\w.]+,\s*)+\[").replace_all(&line, "$1[");
    let shape = regex!(r"\](?:,\s*(?:\w+\s*=\s*)?(?:\([\d, ]*\)|[\w.]+))*\)(?:\.\w+\([^()]*\))*");
    let line = shape.replace_all(&line, "])");
    regex!(r"\b[A-Za-z][\w.]*\((\[[^\[\]]*\])\)").replace_all(&line, "$1").into_owned().into()
}
