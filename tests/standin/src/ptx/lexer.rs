//! The tokens of PTX. A name, a directive, a number and an opcode with all its modifiers are one word each.

/// An error's line is that of the lexer when it is raised.
pub(super) type Result<T> = std::result::Result<T, String>;

pub(super) struct Lexer<'t> {
    /// The text after `token`.
    rest: &'t str,
    /// The next token, which is empty at the end.
    token: &'t str,
    token_line: u32,
    /// The line of the last token that was taken.
    pub(super) line: u32,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$%.".contains(&byte)
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Lexer<'t> {
        let mut lexer = Lexer { rest: text, token: "", token_line: 1, line: 1 };
        lexer.take();
        lexer
    }

    pub(super) fn peek(&self) -> &'t str {
        self.token
    }

    pub(super) fn take(&mut self) -> &'t str {
        self.line = self.token_line;
        loop {
            let end_of = |closer: &str| self.rest[2..].find(closer).map_or(self.rest.len(), |at| at + 2 + closer.len());
            let len = match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
                [b'/', b'/', ..] => end_of("\n"),
                [b'/', b'*', ..] => end_of("*/"),
                _ => break,
            };
            self.token_line += self.rest.bytes().take(len).filter(|&byte| byte == b'\n').count() as u32;
            self.rest = &self.rest[len..];
        }
        let len = match self.rest.bytes().next() {
            Some(b'"') => self.rest[1..].find('"').map_or(self.rest.len(), |at| at + 2),
            Some(byte) if is_word_byte(byte) => self.rest.bytes().take_while(|&byte| is_word_byte(byte)).count(),
            _ => self.rest.chars().next().map_or(0, char::len_utf8),
        };
        let (token, rest) = self.rest.split_at(len);
        self.rest = rest;
        std::mem::replace(&mut self.token, token)
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.token == token && self.take() == token
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}`, found `{}`", self.take())) }
    }

    pub(super) fn name(&mut self) -> Result<&'t str> {
        let name = self.take();
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || "_$%".contains(c)) && !name.contains('.');
        if is_name { Ok(name) } else { Err(format!("`{name}` is not a name")) }
    }

    pub(super) fn is_at_number(&self) -> bool {
        self.token.starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }

    pub(super) fn literal(&mut self) -> Result<Literal> {
        let (is_negative, word) = (self.eat("-"), self.take());
        let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
        let literal = match word.split_at_checked(2) {
            Some(("0f" | "0F", digits)) if digits.len() == 8 => {
                integer(digits, 16).map(|it| Literal::Single(it as u32))
            }
            Some(("0d" | "0D", digits)) if digits.len() == 16 => integer(digits, 16).map(Literal::Double),
            Some(("0x" | "0X", digits)) => integer(digits, 16).map(Literal::Integer),
            _ if word.contains('.') => word.parse().ok().map(|value: f64| Literal::Double(value.to_bits())),
            _ => integer(word, if word.starts_with('0') { 8 } else { 10 }).map(Literal::Integer),
        };
        Ok(match literal.ok_or_else(|| format!("`{word}` is not a number"))? {
            Literal::Integer(value) if is_negative => Literal::Integer(value.wrapping_neg()),
            Literal::Single(bits) if is_negative => Literal::Single(bits ^ 1 << 31),
            Literal::Double(bits) if is_negative => Literal::Double(bits ^ 1 << 63),
            literal => literal,
        })
    }

    pub(super) fn integer(&mut self) -> Result<u64> {
        if let Literal::Integer(value) = self.literal()? { Ok(value) } else { Err("expected an integer".to_owned()) }
    }

    /// A number that counts something, and so is small.
    pub(super) fn count(&mut self) -> Result<u32> {
        let value = self.integer()?;
        i32::try_from(value).map(i32::unsigned_abs).map_err(|_| format!("{value} is out of range"))
    }

    /// The `+ 8` after a name, or zero.
    pub(super) fn offset(&mut self) -> Result<u64> {
        if self.eat("+") || self.token == "-" { self.integer() } else { Ok(0) }
    }

    /// Items with commas between them, and then `closer`.
    pub(super) fn list<T>(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.token != closer && (items.is_empty() || self.eat(",")) {
            items.push(item(self)?);
        }
        self.expect(closer).map(|()| items)
    }

    pub(super) fn skip_line(&mut self) {
        while self.token_line == self.line && !self.take().is_empty() {}
    }

    pub(super) fn skip_past(&mut self, token: &str) -> Result<()> {
        while self.token != token && !self.take().is_empty() {}
        self.expect(token)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Literal {
    Integer(u64),
    Single(u32),
    Double(u64),
}
