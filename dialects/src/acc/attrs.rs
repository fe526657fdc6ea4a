//! The attributes that mark the ops of other dialects. Each sits under the name in its `NAME`.

use accolade_ir_core::schema::{AttrKind, ReadAttr, Str, SymbolRef};
use accolade_ir_core::{Attr, DialectAttr, Op, Reader, Result, Writer};

use super::{DataClause, Modifiers, ParLevel};

/// Marks a global, or the op that defines a local variable, as named in a `declare` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclareAttr {
    /// The clause that names it.
    pub clause: DataClause,
    /// Whether the compiler added the directive.
    pub implicit: bool,
}

/// Marks an op that allocates or frees a declared variable with the functions to call around it, as symbol references.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DeclareAction {
    /// Called before allocation.
    pub pre_alloc: Option<Attr>,
    /// Called after allocation.
    pub post_alloc: Option<Attr>,
    /// Called before deallocation.
    pub pre_dealloc: Option<Attr>,
    /// Called after deallocation.
    pub post_dealloc: Option<Attr>,
}

/// Marks a function with references to its [`Routine`](super::Routine) ops.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoutineInfo(pub Vec<Attr>);

/// Marks a function as the device's version of a routine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SpecializedRoutine {
    /// A reference to the [`Routine`](super::Routine).
    pub routine: Attr,
    /// The level of parallelism that this version is for.
    pub level: ParLevel,
    /// The name of the original function.
    pub function: String,
}

/// Gives the source's name for the variable that an op defines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VarName(pub String);

macro_rules! marks {
    ($($mark:ident = $name:literal),*) => {$(
        impl $mark {
            /// The name under which an op carries the attribute.
            pub const NAME: &'static str = $name;

            /// The attribute of `op`, if it has one.
            pub fn of(op: Op<'_>) -> Option<&Self> {
                op.cx().attr_as(op.attr($name)?)
            }
        }
    )*};
}

marks!(
    DeclareAttr = "acc.declare",
    DeclareAction = "acc.declare_action",
    RoutineInfo = "acc.routine_info",
    SpecializedRoutine = "acc.specialized_routine",
    VarName = "acc.var_name"
);

pub(super) const READERS: &[(&str, ReadAttr)] = &[
    ("declare", read_declare),
    ("declare_action", read_action),
    ("routine_info", read_routine_info),
    ("specialized_routine", read_specialized),
    ("var_name", |r| r.enclosed("<", ">", text).map(|name| r.cx().dialect_attr(VarName(name)))),
];

fn of_kind<K: AttrKind>(r: &mut Reader<'_>) -> Result<Attr> {
    let (start, attr) = (r.position(), r.attr()?);
    K::get(r.cx(), attr).map(|_| attr).ok_or_else(|| r.error_at(start, format_args!("expected {}", K::DESCRIPTION)))
}

fn text(r: &mut Reader<'_>) -> Result<String> {
    of_kind::<Str>(r).map(|attr| r.cx().as_str(attr).unwrap_or_default().to_owned())
}

/// Reads a keyword attribute in full or in its short form.
fn keyword<K: for<'a> AttrKind<Value<'a> = K>>(r: &mut Reader<'_>) -> Result<K> {
    let attr = if r.peek() == b'#' { of_kind::<K>(r) } else { K::read(r) }?;
    Ok(K::get(r.cx(), attr).expect("the kind was checked"))
}

/// Reads `<name = value, ...>`, with names from `fields` in any order, each at most once.
fn read_fields<const N: usize>(r: &mut Reader<'_>, fields: [(&str, ReadAttr); N]) -> Result<[Option<Attr>; N]> {
    let mut values = [None; N];
    r.each("<", ">", |r| {
        let (start, name) = (r.position(), r.keyword()?);
        let Some(index) = (0..N).find(|&index| fields[index].0 == name && values[index].is_none()) else {
            return Err(r.error_at(start, format_args!("`{name}` is repeated, or is not a field of this attribute")));
        };
        r.expect("=")?;
        values[index] = Some(fields[index].1(r)?);
        Ok(())
    })?;
    Ok(values)
}

fn read_declare(r: &mut Reader<'_>) -> Result<Attr> {
    let start = r.position();
    let read_clause: ReadAttr = |r| keyword::<DataClause>(r).map(|clause| r.cx().dialect_attr(clause));
    let [clause, implicit] = read_fields(r, [("dataClause", read_clause), ("implicit", of_kind::<bool>)])?;
    let clause = clause.and_then(|clause| DataClause::get(r.cx(), clause));
    let clause = clause.ok_or_else(|| r.error_at(start, "`#acc.declare` needs a `dataClause`"))?;
    Ok(r.cx().dialect_attr(DeclareAttr { clause, implicit: implicit == Some(Attr::TRUE) }))
}

impl DialectAttr for DeclareAttr {
    fn write(&self, w: &mut Writer<'_>) {
        // LLVM writes two spaces here.
        w.text("#acc.declare<dataClause =  ").text(self.clause.keyword());
        w.text(if self.implicit { ", implicit = true>" } else { ">" });
    }
}

const ACTIONS: [&str; 4] = ["preAlloc", "postAlloc", "preDealloc", "postDealloc"];

fn read_action(r: &mut Reader<'_>) -> Result<Attr> {
    let fields = ACTIONS.map(|name| (name, of_kind::<SymbolRef> as ReadAttr));
    let [pre_alloc, post_alloc, pre_dealloc, post_dealloc] = read_fields(r, fields)?;
    Ok(r.cx().dialect_attr(DeclareAction { pre_alloc, post_alloc, pre_dealloc, post_dealloc }))
}

impl DialectAttr for DeclareAction {
    fn write(&self, w: &mut Writer<'_>) {
        let hooks = [self.pre_alloc, self.post_alloc, self.pre_dealloc, self.post_dealloc];
        let set = ACTIONS.into_iter().zip(hooks).filter_map(|(name, hook)| Some((name, hook?)));
        w.text("#acc.declare_action<").list(set, |w, (name, hook)| w.text(name).text(" = ").attr(hook)).text(">");
    }
}

fn read_routine_info(r: &mut Reader<'_>) -> Result<Attr> {
    let routines = r.enclosed("<", ">", |r| r.enclosed("[", "]", |r| r.separated(of_kind::<SymbolRef>)))?;
    Ok(r.cx().dialect_attr(RoutineInfo(routines)))
}

impl DialectAttr for RoutineInfo {
    fn write(&self, w: &mut Writer<'_>) {
        w.text("#acc.routine_info<[").list(self.0.iter().copied(), Writer::attr).text("]>");
    }
}

fn read_specialized(r: &mut Reader<'_>) -> Result<Attr> {
    r.enclosed("<", ">", |r| {
        let routine = of_kind::<SymbolRef>(r)?;
        let level = r.enclosed(",", ",", keyword::<ParLevel>)?;
        Ok(r.cx().dialect_attr(SpecializedRoutine { routine, level, function: text(r)? }))
    })
}

impl DialectAttr for SpecializedRoutine {
    fn write(&self, w: &mut Writer<'_>) {
        w.text("#acc.specialized_routine<").attr(self.routine).text(", <").text(self.level.keyword());
        w.text(">, ").string(&self.function).text(">");
    }
}

impl DialectAttr for VarName {
    fn write(&self, w: &mut Writer<'_>) {
        w.text("#acc.var_name<").string(&self.0).text(">");
    }
}

/// Reads modifiers as keywords, or as one string that holds them.
pub(super) fn read_modifiers(r: &mut Reader<'_>) -> Result<Attr> {
    if r.peek() != b'"' {
        return Modifiers::read(r);
    }
    let (start, keywords) = (r.position(), text(r)?);
    let is_plain = keywords.bytes().all(|byte| byte.is_ascii_lowercase() || b", ".contains(&byte));
    let modifiers = is_plain.then(|| r.cx().parse_attr(&format!("#acc<data_clause_modifier {keywords}>")).ok());
    modifiers.flatten().ok_or_else(|| r.error_at(start, "expected a list of data clause modifiers"))
}
