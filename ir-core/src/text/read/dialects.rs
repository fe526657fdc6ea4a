//! What follows a `!` or a `#`: an alias, a registered dialect's syntax, or text to keep as it is.

use super::Reader;
use super::aliases::Aliased;
use super::tokens::ascii;
use super::versions::MAY_BE_LATER;
use crate::limits::spelling_limit;
use crate::schema::Dialect;
use crate::{Attr, AttrData, Result, Type, TypeData};

/// A dialect's readers, by mnemonic.
type Readers<T> = [(&'static str, fn(&mut Reader<'_>) -> Result<T>)];

enum Sigiled<T> {
    Alias(Aliased),
    Known(T),
    Opaque { dialect: Box<str>, body: Box<[u8]> },
}

impl Reader<'_> {
    #[inline]
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        self.recall_or_read(|r| &mut r.type_spellings, |text| text.ends_with(b">"), Self::new_dialect_type)
    }

    fn new_dialect_type(&mut self) -> Result<Type> {
        match self.sigiled(|dialect| &dialect.types)? {
            Sigiled::Known(ty) | Sigiled::Alias(Aliased::Type(ty)) => Ok(ty),
            Sigiled::Opaque { dialect, body } => Ok(self.cx.intern_type(TypeData::Opaque { dialect, body })),
            Sigiled::Alias(Aliased::Attr(_)) => unreachable!("an alias's name includes its sign"),
        }
    }

    pub(super) fn dialect_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        match self.sigiled(|dialect| &dialect.attrs)? {
            Sigiled::Known(attr) | Sigiled::Alias(Aliased::Attr(attr)) => Ok(attr),
            Sigiled::Opaque { dialect, body } => {
                let ty = if ty.is_none() && self.eat(":") { Some(self.ty()?) } else { ty };
                Ok(self.cx.intern_attr(AttrData::Opaque { dialect, body, ty: ty.filter(|&ty| ty != Type::NONE) }))
            }
            Sigiled::Alias(Aliased::Type(_)) => unreachable!("an alias's name includes its sign"),
        }
    }

    fn sigiled<T>(&mut self, readers: fn(&Dialect) -> &Readers<T>) -> Result<Sigiled<T>> {
        let (start, name) = (self.position, self.peek_alias_name()?);
        let end = start + name.len();
        let dot = name.iter().position(|&byte| byte == b'.');
        if dot.is_none() && self.byte(end) != b'<' {
            return self.use_alias(name).map(Sigiled::Alias);
        }
        let prefix = &name[1..dot.unwrap_or(name.len())];
        if let Some(dialect) = self.cx.registry().dialect(prefix) {
            self.advance_to(end + usize::from(dot.is_none()));
            let mnemonic = dot.map_or_else(|| self.peek_name(), |dot| &name[dot + 1..]);
            match readers(dialect).iter().find(|(known, _)| known.as_bytes() == mnemonic) {
                Some(&(_, read)) if dot.is_some() => return self.nested(|r| read(r)).map(Sigiled::Known),
                Some(&(known, read)) => {
                    return self.enclosed(known, ">", |r| r.nested(|r| read(r))).map(Sigiled::Known);
                }
                None if dialect.is_complete => {
                    let problem = format_args!("the dialect `{}` has no `{}`", dialect.name, ascii(mnemonic));
                    return Err(self.error_at(start, problem).with_help(MAY_BE_LATER));
                }
                None => {}
            }
        }
        if !super::is_bare_name(prefix) {
            return Err(self.error_at(start, "expected the name of a dialect after this sign"));
        }
        let mut body = dot.map_or_else(Vec::new, |dot| name[dot + 1..].to_vec());
        if self.byte(end) == b'<' {
            self.position = end;
            let bracketed = self.bracketed_text()?;
            body.extend(if dot.is_some() { &bracketed } else { &bracketed[1..bracketed.len() - 1] });
        } else if name.ends_with(b"-") {
            return Err(self.error_at(start, "this name cannot end with `-`: before a `>` it would read as an arrow"));
        } else {
            self.advance_to(end);
        }
        Ok(Sigiled::Opaque { dialect: ascii(prefix).into(), body: body.into() })
    }

    /// Takes the bracket that is next and all up to its partner, and returns that text with its aliases spelled out.
    pub fn bracketed_text(&mut self) -> Result<Vec<u8>> {
        let (start, mut copied) = (self.position, self.position);
        let (mut text, mut closers, limit) = (Vec::new(), Vec::new(), spelling_limit(self.text.len()));
        loop {
            let mut next = self.position + 1;
            match self.peek() {
                _ if self.at_end() => return Err(self.error_at(start, "this bracket is never closed")),
                b'<' | b'[' | b'{' => closers.push(self.peek() + 2),
                b'(' => closers.push(b')'),
                b'-' if self.byte(next) == b'>' => next += 1,
                closer @ (b'>' | b']' | b'}' | b')') if closers.pop() != Some(closer) => {
                    return Err(self.error("this bracket closes none of its kind"));
                }
                b'"' => next = self.string().map(|_| self.token_end)?,
                b'!' | b'#' => {
                    if let Some((spelling, end)) = self.spelled_alias()? {
                        text.extend(self.text[copied..end.start].iter().chain(&spelling));
                        (copied, next) = (end.end, end.end);
                    }
                }
                _ => {}
            }
            let is_expanded = copied != start;
            if closers.is_empty() {
                text.extend(&self.text[copied..next]);
            }
            let bytes = if is_expanded && closers.is_empty() { self.spelled_out.add(&text) } else { text.len() };
            if bytes > limit {
                let problem = format_args!("the aliases up to here expand to more than {limit} bytes");
                return Err(self.error_at(start, problem));
            }
            if closers.is_empty() {
                self.advance_to(next);
                return Ok(text);
            }
            self.position = next;
        }
    }

    /// What the alias that is next stands for, and where its name lies; `None` if no defined alias is next.
    fn spelled_alias(&mut self) -> Result<Option<(Vec<u8>, std::ops::Range<usize>)>> {
        let start = self.position;
        if self.aliases.is_empty() || !super::is_name_byte(self.byte(start + 1)) {
            return Ok(None);
        }
        let name = self.peek_alias_name()?;
        let end = start + name.len();
        if self.byte(end) == b'<' || !self.aliases.contains_key(name) {
            return Ok(None);
        }
        let spelling = match self.use_alias(name)? {
            Aliased::Type(ty) => self.cx.spell_type(ty),
            Aliased::Attr(attr) => self.cx.spell_attr(attr),
        };
        Ok(Some((spelling.into_bytes(), start..end)))
    }
}
