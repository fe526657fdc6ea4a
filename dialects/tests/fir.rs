//! FIR's questions about types, and its shorthands for building ops.

use accolade_dialects::fir::{self, build};
use accolade_dialects::{arith, registry};
use accolade_ir_core::{Builder, Context, Loc, MAX_NESTING, Module, Point, Source, Type, ValueId};

fn parse(cx: &Context, text: &str) -> Type {
    cx.parse_type(text).unwrap()
}

#[test]
fn queries_look_through_addresses_and_descriptors() {
    let cx = &Context::new(&registry());
    let pointer = parse(cx, "!fir.ref<!fir.class<!fir.ptr<!fir.array<?x3x!fir.type<t{a:i32}>>>>>");
    assert!(fir::is_pointer(cx, pointer) && fir::is_polymorphic(cx, pointer) && !fir::is_allocatable(cx, pointer));
    assert_eq!(fir::extents(cx, pointer), Some(&[None, Some(3)][..]));
    assert_eq!(fir::scalar_type(cx, pointer), fir::record_type(cx, "t"));
    assert_eq!(fir::rank(cx, parse(cx, "!fir.box<!fir.array<*:f32>>")), None);
    assert_eq!(fir::box_base(cx, parse(cx, "!fir.box<f32, volatile>")), Some(parse(cx, "!fir.ref<f32, volatile>")));
}

#[test]
fn only_what_is_stored_in_place_counts() {
    let cx = &Context::new(&registry());
    let owner = parse(cx, "!fir.array<2x!fir.type<a{b:!fir.type<b{c:!fir.box<!fir.heap<!fir.array<?xf32>>>}>}>>");
    assert!(fir::has_allocatable_component(cx, owner) && !fir::has_dynamic_size(cx, owner));
    assert!(!fir::has_allocatable_component(cx, parse(cx, "!fir.type<c{a:!fir.box<!fir.ptr<!fir.type<a>>>}>")));
    assert!(fir::has_dynamic_size(cx, parse(cx, "!fir.array<2x!fir.char<1,?>>")));
}

#[test]
fn queries_end_on_a_record_that_holds_itself() {
    let cx = &Context::new(&registry());
    let endless = parse(cx, "!fir.type<a{b:!fir.array<2x!fir.type<b{a:!fir.type<a>}>>}>");
    assert!(!fir::is_well_founded(cx, endless));
    assert!(!fir::has_dynamic_size(cx, endless) && !fir::has_allocatable_component(cx, endless));
    assert!(fir::is_well_founded(cx, parse(cx, "!fir.type<list{next:!fir.ptr<!fir.type<list>>}>")));
}

#[test]
fn records_that_share_parts_are_well_founded_up_to_the_nesting_limit() {
    let cx = &Context::new(&registry());
    let link = |n: u32| parse(cx, &format!("!fir.type<t{}{{left:!fir.type<t{n}>,right:!fir.type<t{n}>}}>", n + 1));
    let chain: Vec<_> = (0..=MAX_NESTING).map(link).collect();
    assert!(fir::is_well_founded(cx, chain[200]) && !fir::has_dynamic_size(cx, chain[200]));
    assert!(!fir::is_well_founded(cx, chain[MAX_NESTING as usize]));
}

/// The verified text of a function with one argument of type `input`, whose body `fill` builds.
fn built(input: &str, fill: impl FnOnce(&mut Builder<'_>, ValueId)) -> String {
    let text = format!("func.func @f(%x: {input}) {{ return }}");
    let mut module = Module::read(&registry(), Source::new("built.mlir", text)).unwrap();
    let cx = module.cx().clone();
    module.units_mut().push(build::string_global(&cx, "greeting", b"hi\0", Loc::UNKNOWN));
    let unit = &mut module.units_mut()[0];
    let entry = unit.entry_block(unit.top_ops().next().unwrap().regions()[0]).unwrap();
    let argument = unit.arguments(entry)[0];
    fill(&mut Builder::new(&cx, unit, Point::Start(entry)), argument);
    assert_eq!(module.verify(), []);
    module.to_string()
}

#[test]
fn builds_a_section_of_a_temporary_like_an_optional_array() {
    let text = built("!fir.box<!fir.array<?xf32>>", |b, array| {
        let (cx, ty, present) = (b.cx(), b.ty(array), build::is_present(b, array));
        let absent = |b: &mut Builder<'_>| vec![arith::index(b, 0)];
        let extent =
            build::if_else(b, present, &[Type::INDEX], |b| vec![build::box_dims(b, array, 0).extent], absent)[0];
        let (one, memory) = (arith::index(b, 1), build::allocmem(b, fir::data_type(cx, ty), &[extent], &[]));
        let shape = build::shape_shift(b, &[one], &[extent]);
        let (whole, slice) = (build::embox(b, ty, memory, Some(shape), &[]), build::slice(b, &[[one, extent, one]]));
        let section = build::rebox(b, ty, whole, None, Some(slice));
        let address = build::box_addr(b, section);
        build::freemem(b, address);
    });
    assert!(text.contains("fir.convert %7 : (!fir.ref<!fir.array<?xf32>>) -> !fir.heap<!fir.array<?xf32>>"), "{text}");
}

#[test]
fn converts_only_what_differs_and_casts_volatility_apart() {
    let text = built("!fir.ref<i32, volatile>", |b, address| {
        let (cx, ty) = (b.cx(), b.ty(address));
        assert_eq!(build::convert(b, address, ty), address);
        let bytes = build::convert(b, address, fir::ref_type(cx, Type::I8));
        let greeting = build::address_of(b, "greeting", build::string_type(cx, b"hi\0"));
        build::call(b, "show", &[bytes, greeting], &[]);
        let value = build::load(b, address);
        assert!(b.defining_op(value).unwrap().effects().is_none(), "a volatile load may do anything");
    });
    assert!(text.contains("%0 = fir.volatile_cast %arg0 : (!fir.ref<i32, volatile>) -> !fir.ref<i32>"), "{text}");
    assert!(text.contains(r#"fir.string_lit "hi\00"(3) : !fir.char<1,3>"#), "{text}");
}
