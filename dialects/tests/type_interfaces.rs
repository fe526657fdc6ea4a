//! What the OpenACC type interfaces answer and refuse. `generated_code` runs what they generate.

use accolade_dialects::acc::{
    self, Generated, Purpose, RecipeSpec, Recipes, ReductionOperator, Section, Span, TypeCategory,
};
use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::FortranSupport;
use accolade_dialects::{func, registry};
use accolade_ir_core::{Builder, Context, Loc, Module, Type, Unit, ValueId};

const SUM: Purpose = Purpose::Reduction(ReductionOperator::Add);

/// The text of a module with one recipe, which must verify.
fn recipe(ty: &str, purpose: Purpose, adjust: impl FnOnce(&mut RecipeSpec)) -> Generated<String> {
    let cx = Context::new(&registry());
    let mut spec = RecipeSpec::new(purpose, cx.parse_type(ty).unwrap());
    adjust(&mut spec);
    let (mut module, mut recipes) = (Module::new(&cx), Recipes::new(&cx, &FortranSupport));
    recipes.provide(&module.symbols(), &spec, Loc::UNKNOWN)?;
    recipes.add_to(&mut module);
    assert_eq!(module.verify(), [], "{ty}: {spec:?}");
    Ok(module.to_string())
}

/// Calls `test` in a function that takes a `ty`, which must verify afterwards.
fn with_argument(ty: &str, test: impl FnOnce(&mut Builder<'_>, ValueId)) -> String {
    let cx = Context::new(&registry());
    let (signature, mut unit) = (cx.function_type(&[cx.parse_type(ty).unwrap()], &[]), Unit::new(&cx));
    func::define(&mut Builder::top_level(&cx, &mut unit, Loc::UNKNOWN), "test", signature, |b, arguments| {
        test(b, arguments[0]);
        func::ret(b, &[]);
    });
    let mut module = Module::new(&cx);
    module.units_mut().push(unit);
    assert_eq!(module.verify(), [], "{ty}");
    module.to_string()
}

/// Every way to pass each of many kinds of data, sensible or not.
fn many_types() -> Vec<String> {
    let scalars = [
        "f16",
        "ui8",
        "si8",
        "index",
        "none",
        "complex<f80>",
        "!fir.logical<2>",
        "!fir.char<2,5>",
        "!fir.char<1,?>",
        "!fir.vector<4:f32>",
        "!fir.boxproc<() -> ()>",
        "!fir.boxchar<1>",
        "tuple<i8, f64>",
        "() -> ()",
        "!fir.ptr<f32>",
        "!fir.type<t{x:f32}>",
        "!fir.type<t{x:!fir.box<!fir.heap<f32>>}>",
        "!fir.type<t(n:i32){x:f32}>",
        "!fir.type<t{x:!fir.type<t>}>",
    ];
    let shapes = ["@", "!fir.array<4x@>", "!fir.array<?x@>", "!fir.array<100000x?x@>", "!fir.array<*:@>"];
    let holders = [
        "!fir.ref<@>",
        "!fir.ref<@, volatile>",
        "!fir.heap<@>",
        "!fir.llvm_ptr<@>",
        "!fir.box<@>",
        "!fir.box<@, volatile>",
        "!fir.class<@>",
        "!fir.ref<!fir.box<@>>",
        "!fir.ref<!fir.box<!fir.heap<@>>>",
        "!fir.box<!fir.ptr<@>>",
        "!fir.ref<!fir.box<!fir.ptr<@>, volatile>, volatile>",
    ];
    let others = [
        "memref<*xf32>",
        "memref<0x?xi1, 2>",
        "memref<4xf32, strided<[2]>>",
        "memref<memref<f32>>",
        "!llvm.ptr",
        "!cir.ptr<!cir.void>",
        "!cir.ptr<!cir.int<u, 8>>",
        "!cir.ptr<!cir.double>",
        "!cir.ptr<!cir.array<!cir.bool x 3>>",
    ];
    let data = scalars.iter().flat_map(|scalar| shapes.map(|shape| shape.replace('@', scalar)));
    let all = data.flat_map(|data| holders.map(|holder| holder.replace('@', &data))).chain(others.map(String::from));
    all.filter(|ty| Context::new(&registry()).parse_type(ty).is_ok()).collect()
}

#[test]
fn each_recipe_verifies_or_is_refused() {
    let mut made = 0;
    for ty in many_types() {
        for purpose in [Purpose::Private, Purpose::Firstprivate, SUM] {
            for (section, may_be_absent) in [(Section::Whole, false), (Section::Dynamic { rank: 1 }, true)] {
                made += usize::from(
                    recipe(&ty, purpose, |spec| (spec.section, spec.may_be_absent) = (section, may_be_absent)).is_ok(),
                );
            }
        }
    }
    assert!(made > 1000, "only {made} recipes were made");
}

#[test]
fn bounds_and_spans_verify_or_are_refused() {
    for ty in many_types() {
        with_argument(&ty, |b, var| {
            let Some(model) = acc::mappable(b.cx(), b.ty(var)) else { return };
            let (layout, bounds) = (DataLayout::default(), model.build_bounds(b, var).unwrap_or_default());
            let is_constant = model.span(b, var, &[], &layout).is_some();
            assert!(model.build_span(b, var, &bounds, &layout).is_ok() || !is_constant, "{ty}");
        });
    }
}

#[test]
fn only_copies_on_the_heap_are_destroyed() {
    for (ty, is_destroyed) in [
        ("!fir.ref<f32>", false),
        ("!fir.ref<!fir.array<8x!fir.char<1,9>>>", false),
        ("!fir.ref<!fir.array<1000x1000xf32>>", true),
        ("!fir.box<!fir.array<?xf32>>", true),
        ("memref<8xf32>", false),
        ("memref<?xf32>", true),
        ("!cir.ptr<!cir.array<!cir.float x 8>>", false),
    ] {
        assert_eq!(recipe(ty, Purpose::Firstprivate, |_| ()).unwrap().contains("} destroy {"), is_destroyed, "{ty}");
    }
}

#[test]
fn refusals_give_the_reason() {
    for (ty, purpose, reason) in [
        ("!fir.box<none>", Purpose::Private, "its dynamic type is not known"),
        ("!fir.ref<!fir.array<?xf32>>", Purpose::Private, "neither its type nor a descriptor tells its extents"),
        (
            "!fir.ref<!fir.type<t{x:!fir.box<!fir.heap<f32>>}>>",
            Purpose::Private,
            "the module has no `fir.type_info` for it",
        ),
        ("!fir.ref<!fir.logical<4>>", SUM, "`add` does not apply to its elements"),
        ("memref<4xf32, strided<[2]>>", Purpose::Private, "new memory would not have its layout"),
        ("!llvm.ptr", Purpose::Private, "nothing tells what it points to"),
        ("f32", Purpose::Private, "the type is neither mappable nor pointer-like"),
    ] {
        assert_eq!(recipe(ty, purpose, |_| ()).unwrap_err().to_string(), reason);
    }
}

#[test]
fn an_opaque_pointer_has_the_recipe_of_its_pointee() {
    let text = recipe("!llvm.ptr", SUM, |spec| spec.pointee = Some(Type::F64)).unwrap();
    assert!(text.contains("x f64 : (i64) -> !llvm.ptr") && text.contains("arith.addf"), "{text}");
}

#[test]
fn c_types_have_the_sizes_that_c_gives_them() {
    for (object, size, category) in [
        ("!cir.long_double<!cir.f80>", 16, TypeCategory::Scalar),
        ("!cir.array<!cir.array<!cir.int<s, 16> x 3> x 5>", 30, TypeCategory::Array),
        ("!cir.record<struct {!cir.bool, !cir.double, !cir.int<s, 8>}>", 24, TypeCategory::Composite),
        ("!cir.record<struct packed {!cir.bool, !cir.double}>", 9, TypeCategory::Composite),
        ("!cir.record<union {!cir.float, !cir.array<!cir.int<u, 8> x 5>}>", 8, TypeCategory::Composite),
    ] {
        with_argument(&format!("!cir.ptr<{object}>"), |b, var| {
            let model = acc::mappable(b.cx(), b.ty(var)).unwrap();
            assert_eq!(model.span(b, var, &[], &DataLayout::default()), Some(Span { offset: 0, size }), "{object}");
            assert_eq!(model.category(b, var), category, "{object}");
        });
    }
}

#[test]
fn pointers_allocate_copy_load_store_and_free() {
    for (ty, allocation, release) in [
        ("!fir.heap<f32>", "fir.allocmem", "fir.freemem"),
        ("!fir.ref<f32>", "fir.alloca", ""),
        ("memref<f32>", "memref.alloca", ""),
        ("!llvm.ptr", "llvm.alloca", ""),
        ("!cir.ptr<!cir.float>", "cir.alloca", ""),
    ] {
        let text = with_argument(ty, |b, original| {
            let model = acc::pointer_like(b.cx(), b.ty(original)).unwrap();
            let pointee = model.pointee(b, original).unwrap_or(Type::F32);
            let copy = model.allocate(b, original, pointee).unwrap();
            model.copy(b, original, copy.value, pointee).unwrap();
            let value = model.load(b, copy.value, pointee).unwrap();
            model.store(b, value, original).unwrap();
            assert_eq!(copy.needs_free, !release.is_empty());
            if copy.needs_free {
                model.free(b, copy.value, pointee).unwrap();
            }
        });
        assert!([allocation, ".load", ".store", release].iter().all(|op| text.contains(op)), "{text}");
    }
}

#[test]
fn a_loaded_descriptor_has_a_variable_pointer() {
    with_argument("!fir.ref<!fir.box<!fir.heap<f32>>>", |b, address| {
        let descriptor = accolade_dialects::fir::build::load(b, address);
        let model = acc::mappable(b.cx(), b.ty(descriptor)).unwrap();
        assert_eq!(model.variable_pointer(b, descriptor), Some(address));
        let size = |var| model.span(b, var, &[], &DataLayout::default()).map(|span| span.size);
        assert_eq!((size(descriptor), size(address)), (Some(4), Some(24)));
    });
}
