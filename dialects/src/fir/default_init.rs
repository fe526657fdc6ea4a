//! Default initialisation of derived types (Fortran 2023, 7.5.4.6) as plain stores.

use accolade_ir_core::{Builder, Context, OpState, Symbols, Type, ValueId};
use foldhash::HashMap;

use crate::fir::{self, Component, FirType, Global, TypeInfo, build};
use crate::{arith, func};

/// The most components, at all depths, that are looked at for one type. Beyond it a call is far smaller than the
/// stores.
const MOST_COMPONENTS: usize = 4096;
/// How deep records may hold records. This also stops at a record that holds itself.
const DEEPEST_NESTING: usize = 64;

/// The stores that give a variable its default initial value: each component's own initial value, and a null
/// descriptor for the other allocatables and pointers. It borrows nothing, so the symbols may change after planning.
///
/// ```
/// use accolade_dialects::fir::{DefaultInit, build};
/// use accolade_ir_core::{Builder, Module, Point, Source};
///
/// let text = r#"
///     func.func @make() { return }
///     fir.global @seven(7 : i32) constant : i32
///     fir.type_info @t : !fir.type<t{n:i32,a:!fir.box<!fir.heap<f32>>}> component_info {
///       fir.dt_component "n" init @seven
///     }"#;
/// let mut module = Module::read(&accolade_dialects::registry(), Source::new("t.mlir", text)).unwrap();
/// let cx = module.cx().clone();
/// let record = cx.parse_type("!fir.type<t>")?;
/// let init = DefaultInit::plan(&cx, &module.symbols(), record).unwrap();
///
/// let unit = &mut module.units_mut()[0];
/// let entry = unit.entry_block(unit.top_ops().next().unwrap().regions()[0]).unwrap();
/// let b = &mut Builder::new(&cx, unit, Point::Start(entry));
/// let variable = build::alloca(b, record, &[], &[]);
/// init.emit(b, variable);
/// assert!(module.verify().is_empty());
/// assert_eq!(module.to_string().matches("fir.store").count(), 2);
/// # Ok::<(), accolade_ir_core::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DefaultInit {
    /// What to do to the component at each position.
    steps: Vec<(usize, InitAction)>,
}

#[derive(Clone, Debug)]
enum InitAction {
    /// Copy the value of a global of type `ty`, which is the component's type or a record that wraps it.
    Copy { global: String, ty: Type },
    /// Store a null descriptor.
    Nullify,
    /// Point a procedure pointer at the function of this name and type, or at nothing.
    Aim(Option<(String, Type)>),
    /// Initialise a record, or each record of an array.
    Nested(DefaultInit),
}

impl DefaultInit {
    /// The plan for a record type or an array of one. It is empty for a type with nothing to initialise, such as `f32`.
    ///
    /// `None` means that only the Fortran runtime can do it: the type has length parameters or is
    /// very large, or the module lacks its `fir.type_info` or an initial value.
    pub fn plan(cx: &Context, symbols: &Symbols<'_>, ty: Type) -> Option<Self> {
        Planner { cx, symbols, components_left: MOST_COMPONENTS }.plan(ty, 0)
    }

    /// Whether there is nothing to do.
    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Inserts the stores for `variable`: the address of a record or of an array of constant shape, or a descriptor of
    /// known rank. The record must be the one that was planned for, and the variable's dynamic type.
    pub fn emit(&self, b: &mut Builder<'_>, variable: ValueId) {
        if self.is_empty() {
            return;
        }
        let (cx, ty) = (b.cx(), b.ty(variable));
        let extents = fir::extents(cx, ty).expect("the rank is known");
        let extent = |b: &mut Builder<'_>, dimension: usize| match extents[dimension] {
            Some(extent) if !fir::is_box(cx, ty) => arith::index(b, extent),
            _ => build::box_dims(b, variable, dimension).extent,
        };
        let extents: Vec<_> = (0..extents.len()).map(|dimension| extent(b, dimension)).collect();
        if extents.is_empty() {
            let address = if fir::is_box(cx, ty) { build::box_addr(b, variable) } else { variable };
            return self.emit_record(b, address);
        }
        let shape = (!fir::is_box(cx, ty)).then(|| build::shape(b, &extents));
        build::loop_nest(b, &extents, &[], &mut |b, indices| {
            let element = build::array_coor(b, variable, shape, indices);
            self.emit_record(b, element);
        });
    }

    fn emit_record(&self, b: &mut Builder<'_>, record: ValueId) {
        for (position, step) in &self.steps {
            let address = build::component(b, record, *position);
            match step {
                InitAction::Copy { global, ty } => copy_global(b, global, *ty, address),
                InitAction::Aim(target) => aim(b, address, target.as_ref()),
                InitAction::Nested(init) => init.emit(b, address),
                InitAction::Nullify => {
                    let ty = fir::unwrap_ref(b.cx(), b.ty(address));
                    let null = build::null_box(b, ty);
                    build::store(b, null, address);
                }
            }
        }
    }
}

fn copy_global(b: &mut Builder<'_>, global: &str, ty: Type, destination: ValueId) {
    let cx = b.cx();
    let component = fir::unwrap_ref(cx, b.ty(destination));
    let global = build::address_of(b, global, ty);
    let source = if ty == component { global } else { build::component(b, global, 0) };
    if fir::is_trivial(cx, component) || fir::is_box(cx, component) {
        let value = build::load(b, source);
        build::store(b, value, destination);
    } else {
        build::copy(b, source, destination);
    }
}

fn aim(b: &mut Builder<'_>, pointer: ValueId, target: Option<&(String, Type)>) {
    let ty = fir::unwrap_ref(b.cx(), b.ty(pointer));
    let Some(&FirType::BoxProc(interface)) = FirType::of(b.cx(), ty) else { unreachable!("the plan is for this type") };
    let function = match target {
        Some((name, ty)) => build::address_of(b, name, *ty),
        None => build::zero_bits(b, interface),
    };
    let function = build::convert(b, function, interface);
    let procedure =
        b.value(OpState::new(fir::EmboxProc::KIND).operand(fir::EmboxProc::FIELDS.function, function).result(ty));
    build::store(b, procedure, pointer);
}

struct Planner<'p, 'a> {
    cx: &'p Context,
    symbols: &'p Symbols<'a>,
    components_left: usize,
}

impl Planner<'_, '_> {
    fn plan(&mut self, ty: Type, depth: usize) -> Option<DefaultInit> {
        let ty = fir::unwrap_array(self.cx, ty);
        let Some(record) = fir::as_record(self.cx, ty) else {
            return (!fir::is_array(self.cx, ty)).then(DefaultInit::default);
        };
        let info = TypeInfo::of(self.cx, self.symbols, ty)?;
        if info.no_init() {
            return Some(DefaultInit::default());
        }
        if !record.len_params().is_empty() || depth > DEEPEST_NESTING {
            return None;
        }
        self.components_left = self.components_left.checked_sub(record.components().len())?;
        let initial_values: HashMap<_, _> =
            info.components().filter_map(|listed| Some((listed.component_name(), listed.initial_value()?))).collect();
        let mut steps = Vec::new();
        for (position, component) in record.components().iter().enumerate() {
            match self.step(component, initial_values.get(&*component.name).copied(), depth)? {
                InitAction::Nested(init) if init.is_empty() => {}
                step => steps.push((position, step)),
            }
        }
        Some(DefaultInit { steps })
    }

    fn step(&mut self, component: &Component, initial_value: Option<&str>, depth: usize) -> Option<InitAction> {
        let (cx, ty) = (self.cx, component.ty);
        if let Some(&FirType::BoxProc(interface)) = FirType::of(cx, ty) {
            return cx.as_function_type(interface).and_then(|_| self.aim_step(initial_value));
        }
        if fir::has_dynamic_size(cx, ty) || fir::rank(cx, ty).is_none_or(|rank| rank > fir::MAX_RANK) {
            return None;
        }
        match initial_value {
            Some(global) => self.copy_step(global, ty),
            None if fir::is_box(cx, ty) => Some(InitAction::Nullify),
            None => self.plan(ty, depth + 1).map(InitAction::Nested),
        }
    }

    fn aim_step(&self, target: Option<&str>) -> Option<InitAction> {
        let Some(name) = target else { return Some(InitAction::Aim(None)) };
        let function = self.symbols.get(name)?.cast::<func::Func>()?;
        Some(InitAction::Aim(Some((name.to_owned(), function.function_type()))))
    }

    fn copy_step(&self, global: &str, component: Type) -> Option<InitAction> {
        let ty = self.symbols.get(global)?.cast::<Global>()?.value_type();
        let wrapped = fir::as_record(self.cx, ty).map(fir::Record::components);
        let fits = ty == component || matches!(wrapped, Some([only]) if only.ty == component);
        fits.then(|| InitAction::Copy { global: global.to_owned(), ty })
    }
}
