//! A whole file.

use std::{fmt, io};

use crate::{
    Attr, Context, Diagnostic, Loc, Op, OpState, Point, Registry, Source, Symbols, Unit, WriteOptions, builtin,
};

/// Enough units that a glance at each makes a task worth its while.
pub(crate) const GLANCED_PER_TASK: usize = 128;

/// The outermost `builtin.module`: its attributes, and its top-level ops as an ordered list of [`Unit`]s.
#[derive(Clone)]
pub struct Module {
    /// Holds the module op alone, with an empty body.
    pub(crate) shell: Unit,
    pub(crate) units: Vec<Unit>,
}

impl Module {
    /// An empty module.
    pub fn new(cx: &Context) -> Self {
        Self::implicit(cx, Loc::UNKNOWN, Vec::new())
    }

    pub(crate) fn implicit(cx: &Context, loc: Loc, units: Vec<Unit>) -> Self {
        let mut shell = Unit::new(cx);
        let body = shell.new_region();
        shell.append_block(body, &[], loc);
        shell.insert(Point::End(shell.top_block()), OpState::new(builtin::Module::KIND).loc(loc).region("body", body));
        Self { shell, units }
    }

    /// Reads and verifies `source` in a new context, on all threads of the current rayon pool.
    ///
    /// # Errors
    /// The first syntax error, or else the first fault of each unit that does not verify.
    pub fn read(registry: &Registry, source: Source) -> Result<Self, Vec<Diagnostic>> {
        let faults = match Self::read_unverified(registry, source.clone()) {
            Ok(module) => match module.verify() {
                faults if faults.is_empty() => return Ok(module),
                faults => faults,
            },
            Err(error) => vec![error],
        };
        let mut faults = faults.into_iter();
        let first = faults.next().map(|first| crate::text::read::name_other_version(first, source.text()));
        Err(first.into_iter().chain(faults).collect())
    }

    /// Reads `source`. Only [`Module::verify`] may be relied on to cope with the result.
    ///
    /// # Errors
    /// The first syntax error.
    #[doc(hidden)]
    pub fn read_unverified(registry: &Registry, source: Source) -> Result<Self, Diagnostic> {
        crate::text::read::read_module(registry, source)
    }

    /// The first fault of each unit, in order; none if the module is valid.
    pub fn verify(&self) -> Vec<Diagnostic> {
        crate::verify::verify_module(self, false)
    }

    /// Like [`Module::verify`], but only for what was edited since it was read: the blocks, branches and dominance of
    /// those units, and the rules of those ops.
    #[doc(hidden)]
    pub fn verify_edits(&self) -> Vec<Diagnostic> {
        crate::verify::verify_module(self, true)
    }

    /// Writes the text of a valid module, on all threads of the current rayon pool and in bounded memory.
    ///
    /// # Errors
    /// Those of `out`; or [`io::ErrorKind::InvalidData`] if its types are deeper or longer than the limits allow.
    pub fn write(&self, options: &WriteOptions, out: &mut (impl io::Write + Send)) -> io::Result<()> {
        crate::text::write::write_module(self, options, out)
    }

    /// The context.
    #[inline]
    pub fn cx(&self) -> &Context {
        self.shell.cx()
    }

    /// The module op, for its attributes and location. Its body is empty: see [`Module::units`].
    pub fn op(&self) -> Op<'_> {
        self.shell.top_ops().next().expect("the shell holds the module op")
    }

    /// Sets an attribute of the module op.
    pub fn set_attr(&mut self, name: &str, value: Attr) {
        self.shell.set_attr(self.op().id(), name, value);
    }

    /// The units, in the order of the text.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The units, to edit, add, remove or reorder. Each must belong to this module's context.
    pub fn units_mut(&mut self) -> &mut Vec<Unit> {
        &mut self.units
    }

    /// The top-level ops.
    pub fn ops(&self) -> impl DoubleEndedIterator<Item = Op<'_>> {
        self.units.iter().flat_map(Unit::top_ops)
    }

    /// A table of the symbols that the top-level ops define. Making it takes time in their number.
    pub fn symbols(&self) -> Symbols<'_> {
        Symbols::of_units(&self.units)
    }
}

/// The custom form, with bytes that are not UTF-8 replaced.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.write(&WriteOptions::default(), &mut text).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({}, {} units)", self.cx().source().name(), self.units.len())
    }
}
