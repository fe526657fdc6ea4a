//! The text of a pipeline: `builtin.module(pass{option=value flag},func.func(pass))`.

use super::PipelineError;

/// Far beyond any real pipeline, and well within any stack.
const MAX_DEPTH: usize = 64;

pub(super) enum Entry<'a> {
    Pass { name: &'a str, options: &'a str },
    Anchor { name: &'a str, entries: Vec<Entry<'a>> },
}

pub(super) fn entries(text: &str) -> Result<Vec<Entry<'_>>, PipelineError> {
    let mut rest = text;
    let entries = list(&mut rest, 0)?;
    if rest.is_empty() { Ok(entries) } else { Err(expected("`,`", rest)) }
}

fn expected(what: &str, rest: &str) -> PipelineError {
    match rest {
        "" => PipelineError::new(format_args!("expected {what} at the end of the pipeline")),
        _ => PipelineError::new(format_args!("expected {what} in the pipeline, before `{rest:.40}`")),
    }
}

fn eat(rest: &mut &str, token: char) -> bool {
    rest.strip_prefix(token).map(|after| *rest = after.trim_start()).is_some()
}

fn list<'a>(rest: &mut &'a str, depth: usize) -> Result<Vec<Entry<'a>>, PipelineError> {
    if depth > MAX_DEPTH {
        return Err(PipelineError::new(format_args!("the pipeline nests more than {MAX_DEPTH} deep")));
    }
    *rest = rest.trim_start();
    let mut entries = Vec::new();
    if rest.is_empty() || rest.starts_with(')') {
        return Ok(entries);
    }
    loop {
        entries.push(entry(rest, depth)?);
        if !eat(rest, ',') {
            return Ok(entries);
        }
    }
}

fn entry<'a>(rest: &mut &'a str, depth: usize) -> Result<Entry<'a>, PipelineError> {
    let (name, after) =
        rest.split_at(rest.find(|c: char| c.is_whitespace() || ",(){}".contains(c)).unwrap_or(rest.len()));
    if name.is_empty() {
        return Err(expected("a name", rest));
    }
    *rest = after.trim_start();
    if eat(rest, '(') {
        let entries = list(rest, depth + 1)?;
        return if eat(rest, ')') { Ok(Entry::Anchor { name, entries }) } else { Err(expected("`)`", rest)) };
    }
    let mut options = "";
    if eat(rest, '{') {
        (options, *rest) = rest.split_at(outermost(rest, |c| c == '}').ok_or_else(|| expected("`}`", ""))?);
        eat(rest, '}');
    }
    Ok(Entry::Pass { name, options })
}

/// The first character that `ends` and that stands outside quotes and braces.
fn outermost(text: &str, ends: impl Fn(char) -> bool) -> Option<usize> {
    let (mut depth, mut quote) = (0usize, None);
    text.find(|c| {
        match (quote, c) {
            (Some(open), _) => quote = Some(open).filter(|&open| open != c),
            _ if depth == 0 && ends(c) => return true,
            (_, '"' | '\'') => quote = Some(c),
            (_, '{') => depth += 1,
            (_, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        false
    })
}

/// Splits `name=value flag name="two words"`.
pub(super) fn options(text: &str) -> Result<Vec<(&str, Option<&str>)>, PipelineError> {
    let (mut options, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (option, after) = rest.split_at(outermost(rest, char::is_whitespace).unwrap_or(rest.len()));
        options.push(match option.split_once('=') {
            Some(("", _)) => return Err(expected("the name of an option", rest)),
            Some((name, value)) => (name, Some(unquoted(value))),
            None => (option, None),
        });
        rest = after.trim_start();
    }
    Ok(options)
}

fn unquoted(value: &str) -> &str {
    let inside = |(open, close)| value.strip_prefix(open)?.strip_suffix(close);
    [('"', '"'), ('\'', '\''), ('{', '}')].into_iter().find_map(inside).unwrap_or(value)
}
