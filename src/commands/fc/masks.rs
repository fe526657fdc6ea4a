//! Keeps the mask of a `do concurrent`, which flang 22 drops without a word inside OpenACC constructs.
//!
//! The IR holds no trace of it, so the repair is to the source: `do concurrent (i = 1:n, mask)` becomes
//! `do concurrent (i = 1:n); if (.not. (mask)) cycle`. It works on what `flang -E` writes, which has no comments and
//! marks continued lines in one way that suits both source forms.

/// What stands before the text of a continuation line.
const CONTINUED: &[u8] = b"     &";
/// The last column of a statement in fixed form.
const WIDTH: usize = 72;

/// Whether the unexpanded source may hold a `do concurrent`, itself or in a file that it includes.
pub(super) fn may_have_masks(source: &[u8]) -> bool {
    let text = source.to_ascii_lowercase();
    [&b"concurrent"[..], b"include"].iter().any(|word| memchr::memmem::find(&text, word).is_some())
}

/// The expanded source with each mask moved into its loop; `None` if it has no mask.
pub(super) fn move_masks(expanded: &[u8]) -> Option<Vec<u8>> {
    let mut lines = expanded.split_inclusive(|&byte| byte == b'\n').peekable();
    let (mut output, mut has_masks) = (Vec::new(), false);
    while let Some(first) = lines.next() {
        let mut written = vec![first];
        written.extend(std::iter::from_fn(|| lines.next_if(|line| line.starts_with(CONTINUED))));
        let Some(repaired) = repair_line(&join(&written)) else {
            output.extend(written.concat());
            continue;
        };
        has_masks = true;
        let wrapped = wrap(&repaired);
        // flang pads joined lines with empty ones. Using them up keeps the numbers of later lines.
        for _ in written.len()..wrapped.len() {
            lines.next_if(|line| line.trim_ascii().is_empty());
        }
        output.extend(wrapped.join(&b"&\n"[..]));
        output.push(b'\n');
    }
    has_masks.then_some(output)
}

fn join(lines: &[&[u8]]) -> Vec<u8> {
    let text = |(position, line): (usize, &&[u8])| {
        let line = line[if position == 0 { 0 } else { CONTINUED.len() }..].trim_ascii_end();
        line.strip_suffix(b"&").filter(|_| position + 1 < lines.len()).unwrap_or(line).to_vec()
    };
    lines.iter().enumerate().flat_map(text).collect()
}

fn wrap(line: &[u8]) -> Vec<Vec<u8>> {
    let (first, rest) = line.split_at(line.len().min(WIDTH));
    let continued = rest.chunks(WIDTH - CONTINUED.len()).map(|text| [CONTINUED, text].concat());
    std::iter::once(first.to_vec()).chain(continued).collect()
}

fn repair_line(line: &[u8]) -> Option<Vec<u8>> {
    let statements = split(line, b';');
    let repaired: Vec<_> = statements.iter().map(|statement| repair_statement(statement)).collect();
    let has_mask = repaired.iter().any(Option::is_some);
    let all = repaired
        .into_iter()
        .zip(statements)
        .map(|(repaired, statement)| repaired.unwrap_or_else(|| statement.to_vec()));
    has_mask.then(|| all.collect::<Vec<_>>().join(&b';'))
}

fn repair_statement(statement: &[u8]) -> Option<Vec<u8>> {
    let open = statement.iter().position(|&byte| byte == b'(').filter(|&open| opens_concurrent(&statement[..open]))?;
    let header = split(&statement[open + 1..], b')')[0];
    let close = open + 1 + header.len();
    let items = split(header, b',');
    let mask = items.last().filter(|last| items.len() > 1 && !is_control(last) && is_control(items[0]))?;
    let parts =
        [&statement[..close - mask.len() - 1], statement.get(close..)?, b";if(.not.(", mask.trim_ascii(), b"))cycle"];
    Some(parts.concat())
}

/// Whether `text` is `[label] [name:] do [label] [,] concurrent`.
fn opens_concurrent(text: &[u8]) -> bool {
    let unnamed = text.rsplit(|&byte| byte == b':').next().unwrap_or(text);
    let letters =
        unnamed.iter().filter(|byte| !(byte.is_ascii_whitespace() || byte.is_ascii_digit() || **byte == b','));
    letters.map(u8::to_ascii_lowercase).eq(*b"doconcurrent")
}

/// Whether an item of the header is `index = first:last`, which has an `=` that is no part of a comparison.
fn is_control(item: &[u8]) -> bool {
    match split(item, b'=')[..] {
        [before, after] => !after.is_empty() && !matches!(before.last(), Some(b'<' | b'>' | b'/')),
        _ => false,
    }
}

/// Splits at each `separator` that is outside strings and brackets.
fn split(text: &[u8], separator: u8) -> Vec<&[u8]> {
    let (mut depth, mut quote) = (0usize, None);
    let separates = |&byte: &u8| {
        match (quote, byte) {
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            (None, _) if depth == 0 && byte == separator => return true,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(' | b'[') => depth += 1,
            (None, b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        false
    };
    text.split(separates).collect()
}

#[cfg(test)]
mod tests {
    fn moved(text: &str) -> Option<String> {
        super::move_masks(text.as_bytes()).map(|text| String::from_utf8(text).unwrap())
    }

    #[test]
    fn a_mask_moves_after_the_locality_clauses() {
        let moved = moved("      n = 1; DO 10, CONCURRENT(I=1:5, A(I)>=0) SHARED(A)\n").unwrap();
        assert_eq!(moved, "      n = 1; DO 10, CONCURRENT(I=1:5) SHARED(A);if(.not.(A(I)>=0))cycle\n");
    }

    #[test]
    fn continued_lines_are_wrapped_again() {
        let source = "      rows: do concurrent(integer :: j = 1:size(a, dim=2), i = 1:5, mod(&
     &i, 2) == 0 .and. s /= ',)')\n      end do\n";
        let expected = "      rows: do concurrent(integer :: j = 1:size(a, dim=2), i = 1:5);if(.&
     &not.(mod(i, 2) == 0 .and. s /= ',)'))cycle\n      end do\n";
        assert_eq!(moved(source).unwrap(), expected);
    }

    #[test]
    fn other_statements_are_left_alone() {
        for text in ["do concurrent(i = 1:n, j = 1:m)", "doconcurrent(i, j) = 1", "print *, 'do concurrent(i=1:2, m)'"]
        {
            assert_eq!(moved(text), None, "{text}");
        }
    }
}
