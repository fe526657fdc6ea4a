//! The signature and the body of an op that defines a function.
//!
//! Such an op declares the region `body` and the attributes `arg_attrs` and `res_attrs`, which hold a dictionary for
//! each argument or result.

use accolade_ir_core::{Argument, Attr, Op, OpState, Reader, RegionStyle, Result, Traits, Type, ValueId, Writer};
use smallvec::SmallVec;

use super::verify_types;

/// The traits of every op that defines a function.
pub(crate) const TRAITS: Traits =
    Traits::FUNCTION.union(Traits::SYMBOL).union(Traits::ISOLATED).union(Traits::ALLOCATION_SCOPE);

/// `(%a: i32 {note}, ...) -> f32`, as it was read.
#[derive(Default)]
pub(crate) struct Signature {
    pub(crate) inputs: Vec<Type>,
    pub(crate) results: Vec<Type>,
    /// Whether `...` follows the inputs.
    pub(crate) is_variadic: bool,
    /// The inputs, if they have names.
    arguments: SmallVec<[Argument; 8]>,
}

/// The dictionaries of those items of a list that have one, each with the item's position.
#[derive(Default)]
struct Dictionaries(SmallVec<[(usize, Attr); 16]>);

impl Dictionaries {
    fn read_one(&mut self, r: &mut Reader<'_>, index: usize) -> Result<()> {
        if r.peek() == b'{' {
            self.0.push((index, r.dictionary()?));
        }
        Ok(())
    }

    fn store(self, r: &Reader<'_>, state: &mut OpState, name: &str, count: usize) {
        if self.0.is_empty() {
            return;
        }
        let empty = r.cx().dictionary_attr([]);
        let mut all = vec![empty; count];
        self.0.into_iter().for_each(|(index, dictionary)| all[index] = dictionary);
        if all.iter().any(|&dictionary| dictionary != empty) {
            state.set_attr(name, r.cx().array_attr(all));
        }
    }
}

impl Signature {
    /// Reads a signature, and sets `arg_attrs` and `res_attrs` if it has any.
    pub(crate) fn read(r: &mut Reader<'_>, state: &mut OpState, may_be_variadic: bool) -> Result<Self> {
        let (mut signature, mut dictionaries) = (Self::default(), Dictionaries::default());
        r.each("(", ")", |r| signature.read_input(r, &mut dictionaries, may_be_variadic))?;
        dictionaries.store(r, state, "arg_attrs", signature.inputs.len());
        if r.eat("->") {
            signature.read_results(r, state)?;
        }
        Ok(signature)
    }

    fn read_input(&mut self, r: &mut Reader<'_>, dictionaries: &mut Dictionaries, may_be_variadic: bool) -> Result<()> {
        if self.is_variadic {
            return Err(r.error("`...` must come last"));
        }
        if may_be_variadic && r.at(".") {
            self.is_variadic = true;
            return (0..3).try_for_each(|_| r.expect("."));
        }
        let is_named = if self.inputs.is_empty() { r.peek() == b'%' } else { !self.arguments.is_empty() };
        let name = is_named.then(|| r.argument_name(Type::NONE)).transpose()?;
        r.expect(if is_named { ":" } else { "" })?;
        let ty = r.ty()?;
        dictionaries.read_one(r, self.inputs.len())?;
        self.inputs.push(ty);
        match name {
            Some(mut argument) => {
                argument.ty = ty;
                r.argument_loc(&mut argument)?;
                self.arguments.push(argument);
            }
            None if r.eat("loc") => _ = r.bracketed_text()?,
            None => {}
        }
        Ok(())
    }

    fn read_results(&mut self, r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
        if r.peek() != b'(' {
            self.results.push(r.ty()?);
            return Ok(());
        }
        let mut dictionaries = Dictionaries::default();
        r.each("(", ")", |r| {
            self.results.push(r.ty()?);
            dictionaries.read_one(r, self.results.len() - 1)
        })?;
        dictionaries.store(r, state, "res_attrs", self.results.len());
        Ok(())
    }

    /// Gives the body more arguments, after the inputs.
    pub(crate) fn add_arguments(&mut self, arguments: &[Argument]) {
        self.arguments.extend_from_slice(arguments);
    }

    /// Reads the body, if one is next.
    pub(crate) fn read_body(&self, r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
        if r.at("{") && !r.at("{-#") {
            let (start, body) = (r.position(), r.region(&self.arguments)?);
            if r.unit_mut().entry_block(body).is_none() {
                return Err(r.error_at(start, "the body of a function cannot be empty"));
            }
            state.add_region("body", body);
        }
        Ok(())
    }
}

/// The dictionary that the array `name` of `op` has at each position, unless it is empty.
fn dictionaries<'a>(op: Op<'a>, name: &str) -> impl Fn(usize) -> Option<Attr> + use<'a> {
    let all = op.attr(name).and_then(|all| op.cx().as_array(all)).unwrap_or_default();
    move |index| all.get(index).copied().filter(|&one| op.cx().as_dictionary(one).is_some_and(|one| one.len() > 0))
}

fn write_annotated<'w, 'a>(w: &'w mut Writer<'a>, ty: Type, dictionary: Option<Attr>) -> &'w mut Writer<'a> {
    dictionary.into_iter().fold(w.ty(ty), |w, dictionary| w.text(" ").attr(dictionary))
}

/// Writes `(inputs)`, with the names of the body's arguments if the op has any.
pub(crate) fn write_inputs(w: &mut Writer<'_>, op: Op<'_>, inputs: impl Iterator<Item = Type>, is_variadic: bool) {
    let arguments = op.regions().first().map_or(&[][..], |&body| op.unit().region_arguments(body));
    let (dictionary, mut is_empty) = (dictionaries(op, "arg_attrs"), true);
    w.text("(").list(inputs.enumerate(), |w, (index, ty)| {
        is_empty = false;
        match arguments.get(index) {
            Some(&argument) => {
                write_annotated(w.value(argument).text(": "), ty, dictionary(index)).argument_loc(argument)
            }
            None => write_annotated(w, ty, dictionary(index)),
        }
    });
    if is_variadic {
        w.text(if is_empty { "..." } else { ", ..." });
    }
    w.text(")");
}

/// Writes ` -> results`, unless there are none.
pub(crate) fn write_results(w: &mut Writer<'_>, op: Op<'_>, results: &[Type]) {
    let dictionary = dictionaries(op, "res_attrs");
    match *results {
        [] => w,
        [only] if dictionary(0).is_none() && op.cx().as_function_type(only).is_none() => w.text(" -> ").ty(only),
        _ => {
            w.text(" -> (")
                .list(results.iter().enumerate(), |w, (index, &ty)| write_annotated(w, ty, dictionary(index)));
            w.text(")")
        }
    };
}

/// Whether the function has a body.
pub(crate) fn is_defined(op: Op<'_>) -> bool {
    op.unit().entry_block(op.regions()[0]).is_some()
}

/// Writes a space and the body, if there is one.
pub(crate) fn write_body(w: &mut Writer<'_>, op: Op<'_>) {
    if is_defined(op) {
        w.text(" ").region(op.regions()[0], RegionStyle::BODY);
    }
}

/// Checks the body's arguments, `arg_attrs` and `res_attrs` against the signature.
pub(crate) fn verify_function(op: Op<'_>, inputs: &[Type], results: &[Type]) -> Result<()> {
    let cx = op.cx();
    for (name, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        let Some(all) = op.attr(name).and_then(|all| cx.as_array(all)) else { continue };
        op.ensure(all.len() == count, format_args!("needs {count} dictionaries in `{name}`"))?;
        let mut entries = all.iter().filter_map(|&one| cx.as_dictionary(one)).flatten();
        op.ensure(
            entries.all(|(name, _)| name.contains('.')),
            "arguments and results may only have dialect attributes",
        )?;
    }
    if !is_defined(op) {
        return Ok(());
    }
    verify_types(op, op.unit().region_arguments(op.regions()[0]), inputs.iter().copied(), "argument", "its signature")
}

/// Checks the arguments and the results of a call against the signature of its callee.
pub(crate) fn verify_call(op: Op<'_>, arguments: &[ValueId], inputs: &[Type], results: &[Type]) -> Result<()> {
    verify_types(op, arguments, inputs.iter().copied(), "argument", "the callee")?;
    verify_types(op, op.results(), results.iter().copied(), "result", "the callee")
}
