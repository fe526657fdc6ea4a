//! Giving functions `routine` directives.

use accolade_dialects::acc::{DeviceType, ParLevel, Routine, RoutineInfo};
use accolade_ir_core::{Attr, Builder, Context, Module, OpId, OpState, Type, Unit};

/// A directive to make, and the function that it is for.
pub(crate) struct NewRoutine {
    pub(crate) name: String,
    /// That of the function's unit.
    pub(crate) position: usize,
    pub(crate) function: OpId,
    /// Its level and the symbol or string that it binds to, unless it is implicit.
    pub(crate) written: Option<(ParLevel, Option<Attr>)>,
}

/// Puts each directive just before its function.
pub(crate) fn add_routines(module: &mut Module, mut routines: Vec<NewRoutine>) {
    let (cx, f) = (module.cx().clone(), Routine::FIELDS);
    routines.sort_by_key(|routine| routine.position);
    let mut routines = routines.into_iter().peekable();
    for (position, mut unit) in std::mem::take(module.units_mut()).into_iter().enumerate() {
        while let Some(NewRoutine { name, function, written, .. }) = routines.next_if(|it| it.position == position) {
            let (target, mut routine) = (unit.op(function), Unit::new(&cx));
            let state = OpState::new(Routine::KIND).attr(f.sym_name, cx.string_attr(&name));
            let state = state.attr(f.func_name, target.symbol_name().map(|name| cx.symbol_attr(name)));
            let state = match written {
                Some((level, bind)) => with_clauses(&cx, state, level, bind),
                None => state.flag(f.implicit, true),
            };
            Builder::top_level(&cx, &mut routine, target.loc()).insert(state);
            module.units_mut().push(routine);
            unit.set_attr(function, RoutineInfo::NAME, cx.dialect_attr(RoutineInfo(vec![cx.symbol_attr(&name)])));
        }
        module.units_mut().push(unit);
    }
}

fn with_clauses(cx: &Context, state: OpState, level: ParLevel, bind: Option<Attr>) -> OpState {
    let (f, everywhere) = (Routine::FIELDS, cx.array_attr([cx.dialect_attr(DeviceType::None)]));
    let along = |state: OpState, dimension: i64| {
        let dimensions = cx.array_attr([cx.int_attr(dimension, Type::I64)]);
        state.attr(f.gang_dims, dimensions).attr(f.gang_dim_device_types, everywhere)
    };
    let state = match level {
        ParLevel::Vector => state.attr(f.vector, everywhere),
        ParLevel::Worker => state.attr(f.worker, everywhere),
        ParLevel::GangDim1 => state.attr(f.gang_only, everywhere),
        ParLevel::GangDim2 => along(state, 2),
        ParLevel::GangDim3 => along(state, 3),
        _ => state.attr(f.seq, everywhere),
    };
    match bind.map(|name| (cx.as_symbol(name).is_some(), cx.array_attr([name]))) {
        Some((true, names)) => state.attr(f.bind_symbols, names).attr(f.bind_symbol_device_types, everywhere),
        Some((false, names)) => state.attr(f.bind_strings, names).attr(f.bind_string_device_types, everywhere),
        None => state,
    }
}
