//! gfortran's `.mod` files: a line of heading and then nested lists, all compressed with gzip.

use std::io::Read;

use flate2::read::GzDecoder;

const HEADING: &str = "GFORTRAN module version ";
const MOST_BYTES: u64 = 64 << 20;
const MOST_DEPTH: usize = 64;

#[derive(PartialEq, Debug)]
pub(super) enum Node {
    /// A keyword, a number, or a string without its quotes.
    Atom(String),
    List(Vec<Node>),
}

impl Node {
    /// Empty for a list.
    pub(super) fn text(&self) -> &str {
        if let Node::Atom(text) = self { text } else { "" }
    }

    /// None for an atom.
    pub(super) fn items(&self) -> &[Node] {
        if let Node::List(items) = self { items } else { &[] }
    }

    /// The text of an item, or nothing if there is no such atom.
    pub(super) fn text_at(&self, index: usize) -> &str {
        self.items().get(index).map_or("", Node::text)
    }
}

pub(crate) fn is_gfortran_module(bytes: &[u8]) -> bool {
    let mut start = [0; HEADING.len()];
    GzDecoder::new(bytes).read_exact(&mut start).is_ok() && start == HEADING.as_bytes()
}

/// The lists at the top of the file.
pub(super) fn read(bytes: &[u8]) -> Option<Vec<Node>> {
    let mut text = String::new();
    GzDecoder::new(bytes).take(MOST_BYTES).read_to_string(&mut text).ok()?;
    parse(text.strip_prefix(HEADING)?.split_once('\n')?.1)
}

pub(super) fn parse(mut text: &str) -> Option<Vec<Node>> {
    let (mut outer, mut items) = (Vec::new(), Vec::new());
    loop {
        text = text.trim_start();
        let len = match text.bytes().next() {
            None => return outer.is_empty().then_some(items),
            Some(b'(') if outer.len() == MOST_DEPTH => return None,
            Some(b'(') => {
                outer.push(std::mem::take(&mut items));
                1
            }
            Some(b')') => {
                let list = std::mem::replace(&mut items, outer.pop()?);
                items.push(Node::List(list));
                1
            }
            // A doubled quote makes two strings of one. No name has a quote, and no other string is used.
            Some(b'\'') => {
                let (string, _) = text[1..].split_once('\'')?;
                items.push(Node::Atom(string.to_owned()));
                string.len() + 2
            }
            Some(_) => {
                let word = text.split(|c: char| c.is_whitespace() || "()'".contains(c)).next()?;
                items.push(Node::Atom(word.to_owned()));
                word.len()
            }
        };
        text = &text[len..];
    }
}
