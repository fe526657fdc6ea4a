//! What `fir.type_info` says about derived types: asking, and writing one.

use accolade_ir_core::{Builder, Context, Op, OpId, OpState, RegionId, Symbols, Type};

use crate::fir::{self, DtComponent, End, TypeInfo};

impl<'a> TypeInfo<'a> {
    /// The description of a record type, if the module has one.
    pub fn of(cx: &Context, symbols: &Symbols<'a>, record: Type) -> Option<Self> {
        symbols.get(fir::as_record(cx, record)?.name())?.cast()
    }

    /// The components that have an initial value, or a lower bound other than one.
    pub fn components(self) -> impl Iterator<Item = DtComponent<'a>> {
        let unit = self.unit();
        unit.blocks(self.component_info()).flat_map(|block| unit.ops(block)).filter_map(Op::cast)
    }

    fn component(self, name: &str) -> Option<DtComponent<'a>> {
        self.components().find(|component| component.component_name() == name)
    }

    /// The lower bound of each dimension of a component. `None` if there is no such component, or if it is a pointer or
    /// an allocatable, whose bounds are in its descriptor.
    pub fn lower_bounds(self, component: &str) -> Option<Vec<i64>> {
        let cx = self.cx();
        let (_, ty) =
            fir::as_record(cx, self.record())?.component(component).filter(|&(_, ty)| !fir::is_box(cx, ty))?;
        let listed = self.component(component).and_then(DtComponent::lower_bounds);
        Some(listed.map_or(vec![1; fir::rank(cx, ty)?], <[i64]>::to_vec))
    }

    /// The name of the global that holds a component's initial value. A pointer's is wrapped in a one-component record,
    /// and a procedure pointer's is the function itself.
    pub fn initial_value(self, component: &str) -> Option<&'a str> {
        self.component(component)?.initial_value()
    }
}

/// Puts a `fir.type_info` together. Only the components that need a `fir.dt_component` get one.
///
/// ```
/// use accolade_dialects::fir::{TypeInfo, TypeInfoBuilder};
/// use accolade_ir_core::{Builder, Context, Loc, Unit};
///
/// let cx = Context::new(&accolade_dialects::registry());
/// let cell = cx.parse_type("!fir.type<cell{id:i32,faces:!fir.array<6xf64>,halo:!fir.array<3xf64>}>")?;
/// let mut unit = Unit::new(&cx);
/// let info = TypeInfoBuilder::new(cell)
///     .component("id", &[], Some("first_id"))
///     .component("faces", &[1], None)
///     .component("halo", &[-1], None)
///     .build(&mut Builder::top_level(&cx, &mut unit, Loc::UNKNOWN));
///
/// let info = unit.op(info).cast::<TypeInfo>().unwrap();
/// assert_eq!(info.components().map(|c| c.component_name()).collect::<Vec<_>>(), ["id", "halo"]);
/// assert_eq!((info.lower_bounds("faces"), info.lower_bounds("halo")), (Some(vec![1]), Some(vec![-1])));
/// assert_eq!((info.initial_value("id"), info.no_init()), (Some("first_id"), false));
/// # Ok::<(), accolade_ir_core::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TypeInfoBuilder<'n> {
    record: Type,
    parent: Option<Type>,
    is_finalized: bool,
    components: Vec<ComponentInfo<'n>>,
}

#[derive(Clone, Debug)]
struct ComponentInfo<'n> {
    name: &'n str,
    lower_bounds: Option<&'n [i64]>,
    initial_value: Option<&'n str>,
}

impl<'n> TypeInfoBuilder<'n> {
    /// Starts the description of a record type.
    pub fn new(record: Type) -> Self {
        Self { record, parent: None, is_finalized: false, components: Vec::new() }
    }

    /// Names the type that this one extends.
    pub fn extends(mut self, parent: Type) -> Self {
        self.parent = Some(parent);
        self
    }

    /// Says that the type has a final procedure.
    pub fn finalized(mut self) -> Self {
        self.is_finalized = true;
        self
    }

    /// Gives a component its lower bounds, and the name of the global that holds its initial value.
    pub fn component(mut self, name: &'n str, lower_bounds: &'n [i64], initial_value: Option<&'n str>) -> Self {
        let lower_bounds = lower_bounds.iter().any(|&bound| bound != 1).then_some(lower_bounds);
        if lower_bounds.is_some() || initial_value.is_some() {
            self.components.push(ComponentInfo { name, lower_bounds, initial_value });
        }
        self
    }

    /// Inserts the op. It says `noinit`, `nodestroy` and `nofinal` where this type alone shows them to be true: a
    /// component that is a record or a descriptor may need any of the three.
    ///
    /// # Panics
    /// If the type is not a record.
    pub fn build(self, b: &mut Builder<'_>) -> OpId {
        let f = TypeInfo::FIELDS;
        let cx = b.cx();
        let record = fir::as_record(cx, self.record).expect("only a record has type info");
        let is_plain = |ty| fir::is_trivial(cx, ty) || fir::as_char(cx, ty).is_some();
        let all_plain = record.components().iter().all(|component| is_plain(fir::unwrap_array(cx, component.ty)));
        let mut state = OpState::new(TypeInfo::KIND)
            .attr(f.sym_name, cx.string_attr(record.name()))
            .attr(f.record, cx.type_attr(self.record))
            .attr(f.parent_type, self.parent.map(|parent| cx.type_attr(parent)))
            .flag(f.no_init, all_plain && self.components.iter().all(|component| component.initial_value.is_none()))
            .flag(f.no_destroy, all_plain && !self.is_finalized)
            .flag(f.no_final, all_plain && !self.is_finalized);
        if !self.components.is_empty() {
            state.add_region("component_info", self.component_info(b));
        }
        b.insert(state)
    }

    fn component_info(&self, b: &mut Builder<'_>) -> RegionId {
        let f = DtComponent::FIELDS;
        let cx = b.cx();
        let fill = |b: &mut Builder<'_>, _: &[_]| {
            for component in &self.components {
                let lower_bounds =
                    component.lower_bounds.map(|all| cx.dense_array_attr(Type::I64, all.iter().copied()));
                let state = OpState::new(DtComponent::KIND).attr(f.component_name, cx.string_attr(component.name));
                let initial_value = component.initial_value.map(|global| cx.symbol_attr(global));
                b.insert(state.attr(f.lower_bounds, lower_bounds).attr(f.initial_value, initial_value));
            }
            b.insert(OpState::new(End::KIND))
        };
        b.region(&[], fill).0
    }
}
