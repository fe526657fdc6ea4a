//! What the declaration of an op says.

use std::any::Any;

use super::{AttrField, Custom, Field};
use crate::{Op, OpState, Reader, Result, Symbols, ValueId};

bitflags::bitflags! {
    /// Facts about an op that the verifier enforces or that passes rely on.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// Ends a block.
        const TERMINATOR = 1;
        /// A terminator that leaves its region, handing its operands to the parent op.
        const RETURN_LIKE = 1 << 1;
        /// Has no effect on memory.
        const PURE = 1 << 2;
        /// Has no operands and yields its `value` attribute, or another value that is fixed at compile time.
        const CONSTANT = 1 << 3;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 4;
        /// Defines the symbol in its `sym_name` attribute.
        const SYMBOL = 1 << 5;
        /// The symbols in its region have a name space of their own.
        const SYMBOL_TABLE = 1 << 6;
        /// A region of one block needs no terminator.
        const NO_TERMINATOR = 1 << 7;
        /// No region has more than one block.
        const SINGLE_BLOCK = 1 << 8;
        /// In its regions a use may come before its definition.
        const GRAPH_REGIONS = 1 << 9;
        /// All operands and results have one type, which the reader infers for results that the syntax leaves out.
        const SAME_TYPE = 1 << 10;
        /// All operands have one type.
        const SAME_OPERAND_TYPES = 1 << 11;
        /// The order of the operands does not matter.
        const COMMUTATIVE = 1 << 12;
        /// Has the effects of the ops in its regions, besides those that it declares.
        const RECURSIVE_EFFECTS = 1 << 13;
        /// The generic form has `operandSegmentSizes`. Implied by two operand groups of varying size.
        const SEGMENTS = 1 << 14;
        /// The operand groups of varying size are all equally long, so the generic form needs no sizes.
        const EQUAL_GROUPS = 1 << 15;
        /// Stack memory allocated in its regions is freed when they are left.
        const ALLOCATION_SCOPE = 1 << 16;
        /// A function: its first region is the body, and its `function_type` attribute the signature.
        const FUNCTION = 1 << 17;
        /// An attribute dictionary in the custom form also lists attributes that have their default value.
        const WRITES_DEFAULTS = 1 << 18;
        /// A loop: it may run its regions any number of times.
        const LOOP = 1 << 24;
    }
}

/// What an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Reads it.
    Read,
    /// Writes it.
    Write,
    /// Allocates it.
    Allocate,
    /// Frees it.
    Free,
}

pub(crate) type Verify = for<'a> fn(Op<'a>, &Symbols<'a>) -> Result<()>;
pub(crate) type Infer = fn(&Reader<'_>, &mut OpState) -> Result<()>;
pub(crate) type NameResults = fn(Op<'_>, &mut dyn FnMut(ValueId, &str));

/// The declaration of an op. [`ops!`](crate::ops) fills in the fields and then applies the methods that follow them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct OpSpec {
    // What the verifier and the writer ask of every op comes first, in one cache line.
    pub(crate) traits: Traits,
    pub(crate) verify: Option<Verify>,
    pub(crate) parents: &'static [&'static str],
    pub(crate) name_results: Option<NameResults>,
    pub(crate) name: &'static str,
    pub(crate) operands: &'static [Field],
    pub(crate) results: &'static [Field],
    pub(crate) attrs: &'static [AttrField],
    pub(crate) regions: &'static [Field],
    pub(crate) successors: &'static [Field],
    pub(crate) effects: Option<&'static [(Effect, &'static str)]>,
    pub(crate) is_volatile: Option<fn(Op<'_>) -> bool>,
    pub(crate) format: Option<&'static str>,
    pub(crate) customs: &'static [Custom],
    pub(crate) infer: Option<Infer>,
    pub(crate) verify_parts: Option<fn(Op<'_>) -> Result<()>>,
    pub(crate) name_arguments: Option<NameResults>,
    pub(crate) interfaces: &'static [&'static (dyn Any + Sync)],
    pub(crate) implicit_terminator: Option<&'static str>,
    pub(crate) default_dialect: &'static str,
    own_default: Option<(&'static str, &'static str)>,
    /// The name of the view, its comment, and that of this member of its family.
    pub(crate) view: &'static str,
    pub(crate) view_doc: &'static str,
    pub(crate) own_doc: &'static str,
}

impl OpSpec {
    #[doc(hidden)]
    pub const fn new(
        operands: &'static [Field],
        results: &'static [Field],
        attrs: &'static [AttrField],
        regions: &'static [Field],
        successors: &'static [Field],
    ) -> Self {
        assert!(attrs.len() <= 64 && operands.len() <= 64, "sets of slots are 64-bit masks");
        Self {
            name: "",
            operands,
            results,
            attrs,
            regions,
            successors,
            traits: Traits::empty(),
            effects: None,
            is_volatile: None,
            format: None,
            customs: &[],
            infer: None,
            verify_parts: None,
            verify: None,
            name_results: None,
            name_arguments: None,
            interfaces: &[],
            parents: &[],
            implicit_terminator: None,
            default_dialect: "",
            own_default: None,
            view: "",
            view_doc: "",
            own_doc: "",
        }
    }

    #[doc(hidden)]
    pub const fn described(mut self, view: &'static str, doc: &'static str) -> Self {
        (self.view, self.view_doc) = (view, doc);
        self
    }

    #[doc(hidden)]
    pub const fn named(mut self, name: &'static str, doc: &'static str) -> Self {
        (self.name, self.own_doc) = (name, doc);
        self
    }

    /// Adds traits.
    pub const fn traits(mut self, traits: Traits) -> Self {
        self.traits = self.traits.union(traits);
        self
    }

    /// Lists everything that the op does to memory. Each effect names the operand or result group that it applies to,
    /// or `""` for other memory. An op that is neither [`Traits::PURE`] nor has this list may do anything.
    pub const fn effects(mut self, effects: &'static [(Effect, &'static str)]) -> Self {
        self.effects = Some(effects);
        self
    }

    /// Says when the op accesses volatile memory, and so may do anything in spite of its [`effects`](Self::effects).
    pub const fn volatile_if(mut self, is_volatile: fn(Op<'_>) -> bool) -> Self {
        self.is_volatile = Some(is_volatile);
        self
    }

    /// Gives the custom syntax that follows the op's name. Without one the op has the generic form only.
    ///
    /// The format is a picture of the output. Text stands for itself, spaces included, and is read token by token.
    ///
    /// | Directive | Stands for |
    /// |---|---|
    /// | `$name` | An operand group, region or successor; or an attribute (by its MLIR name) in its kind's short form |
    /// | `%qualified(name)` | An attribute in full |
    /// | `%operands` | All operands |
    /// | `%type(name)` | The types of an operand group, which must come earlier, or of a result group |
    /// | `%type(operands)`, `%type(results)` | The types of all operands or results |
    /// | `%signature` | `(operand types) -> result types` |
    /// | `%attrs` | ` {...}` with the attributes that appear nowhere else, if there are any |
    /// | `%attributes` | The same after ` attributes` |
    /// | `%name` | The [`Custom`] piece of that name |
    /// | `{...}` | Written only if its first directive has something to write; read if its first token is next |
    /// | `{...\|...}` | The same, with an alternative |
    /// | `%clauses{...\|...}` | Optional parts like `{...}`, which are read in any order |
    /// | `\{`, `\}`, `\|`, `\$`, `\%` | The character itself |
    ///
    /// A flag writes nothing, and reading it sets it: `{ unordered$unordered}`. Operands whose types are not spelled
    /// are taken as they are, so the verifier must check them.
    pub const fn format(mut self, format: &'static str) -> Self {
        self.format = Some(format);
        self
    }

    /// Supplies the hand-written pieces that the format names.
    pub const fn customs(mut self, customs: &'static [Custom]) -> Self {
        self.customs = customs;
        self
    }

    /// Completes an op after its custom form is read, usually with the result types that the syntax leaves out.
    pub const fn infer(mut self, infer: Infer) -> Self {
        self.infer = Some(infer);
        self
    }

    /// Adds rules that look only at the op's attributes and at the groups and types of its operands and results. They
    /// run after the declared ones, and only once for ops that are alike in those.
    pub const fn verify_parts(mut self, verify: fn(Op<'_>) -> Result<()>) -> Self {
        self.verify_parts = Some(verify);
        self
    }

    /// Adds rules that look further: at regions, other ops or symbols. They run last, and may use the view of any op
    /// but those in the body of another function.
    pub const fn verify(mut self, verify: Verify) -> Self {
        self.verify = Some(verify);
        self
    }

    /// Suggests names for results, without the `%`. A named result starts a group that takes in the unnamed ones after
    /// it. The name of a [`Traits::CONSTANT`] may depend only on its attributes and its type.
    pub const fn name_results(mut self, name_results: NameResults) -> Self {
        self.name_results = Some(name_results);
        self
    }

    /// Suggests names for the arguments of the first block of the op's one region, without the `%`.
    pub const fn name_arguments(mut self, name_arguments: NameResults) -> Self {
        self.name_arguments = Some(name_arguments);
        self
    }

    /// Attaches values that [`Op::interface`] finds by their type.
    pub const fn interfaces(mut self, interfaces: &'static [&'static (dyn Any + Sync)]) -> Self {
        self.interfaces = interfaces;
        self
    }

    /// Names the ops that may hold this one.
    pub const fn parents(mut self, parents: &'static [&'static str]) -> Self {
        self.parents = parents;
        self
    }

    /// Names the op that must end the one block of each region. The reader adds it where it is missing, and `$region`
    /// leaves it out when it has no operands or attributes.
    pub const fn implicit_terminator(mut self, name: &'static str) -> Self {
        self.implicit_terminator = Some(name);
        self.traits(Traits::SINGLE_BLOCK)
    }

    /// Names the dialect whose prefix the ops directly inside this one leave out.
    pub const fn default_dialect(mut self, dialect: &'static str) -> Self {
        self.default_dialect = dialect;
        self
    }

    /// Gives one member of a family its own default for an attribute, as MLIR text.
    pub const fn default_attr(mut self, name: &'static str, value: &'static str) -> Self {
        self.own_default = Some((name, value));
        self
    }

    pub(crate) fn default_text(&self, slot: usize) -> Option<&'static str> {
        let field = &self.attrs[slot];
        self.own_default.filter(|&(name, _)| name == field.name).map(|(_, value)| value).or(field.default)
    }
}
