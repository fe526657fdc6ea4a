//! The macro that declares ops.

/// Declares ops: a typed view for each entry, and a constant `OPS` that lists them for
/// [`Dialect::ops`](crate::schema::Dialect::ops). The [`schema`](crate::schema) module has a whole example.
///
/// ```text
/// /// One op. `Load::KIND` is its kind, and `Load::FIELDS.address` the `Name` of a group.
/// Load = "toy.load" {
///     operands { address: One = POINTER, indices: Many = INDEX }
///     results { value: One }
///     attrs { align: Optional<i64>, is_volatile "volatile": Flag, strict: Required<bool> = "true" }
///     regions { body: One }
///     successors { targets: Many }
///     .format(" $address[$indices]%attrs : %signature")
/// }
/// /// A family of ops that share their fields and their view. `Binary::ADD` is a kind.
/// Binary = [
///     /// Adds.
///     ADD = "toy.add".traits(Traits::COMMUTATIVE),
///     /// Subtracts.
///     SUB = "toy.sub",
/// ] { ... }
/// ```
///
/// Each section may be left out, but their order is fixed. A group has an [`Arity`](crate::schema::Arity) and may have
/// a [`Constraint`](crate::schema::Constraint). An attribute has its MLIR name if that differs from its accessor's, a
/// [`Presence`](crate::schema::Presence), and may have a default as MLIR text. The methods are those of
/// [`OpSpec`](crate::schema::OpSpec). A view dereferences to its [`Op`](crate::Op). The comments also go into the
/// [reference](crate::Registry::op_reference).
#[macro_export]
macro_rules! ops {
    ($($(#[doc = $doc:expr])* $view:ident = $members:tt { $($body:tt)* })*) => {
        $($crate::declare_op! { $(#[doc = $doc])* $view = $members { $($body)* } })*

        pub(crate) const OPS: &[&[$crate::schema::OpDef]] = &[$(<$view<'static> as $crate::schema::View>::DEFS),*];
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! declare_op {
    ($(#[doc = $doc:expr])* $view:ident = $name:literal { $($body:tt)* }) => {
        $crate::declare_op! {
            @[concat!("`", $name, "`:")]
            $(#[doc = $doc])*
            $view = [KIND = $name] { $($body)* }
        }
    };
    (
        $(@[$heading:expr])?
        $(#[doc = $doc:expr])*
        $view:ident = [$($(#[doc = $kind_doc:expr])* $kind:ident = $name:literal $(.$own:ident($($own_arg:expr),* $(,)?))*),+ $(,)?] {
            $(operands { $($operand:ident: $operand_arity:ty $(= $operand_type:expr)?),* $(,)? })?
            $(results { $($result:ident: $result_arity:ty $(= $result_type:expr)?),* $(,)? })?
            $(attrs { $($attr:ident $($attr_name:literal)?: $presence:ty $(= $default:expr)?),* $(,)? })?
            $(regions { $($region:ident: $region_arity:ty),* $(,)? })?
            $(successors { $($successor:ident: $successor_arity:ty),* $(,)? })?
            $(.$method:ident($($arg:expr),* $(,)?))*
        }
    ) => {
        $(#[doc = $heading])?
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'a>($crate::Op<'a>);

        #[allow(non_camel_case_types, clippy::upper_case_acronyms, clippy::enum_variant_names, clippy::wrong_self_convention, dead_code, missing_docs, unreachable_pub, unused_imports)]
        const _: () = {
            use $crate::schema::{Arity as __Arity, AttrField as __AttrField, Field as __Field, Presence as __Presence};

            enum __Kinds { $($kind),+ }
            enum __Operands { $($($operand),*)? }
            enum __Results { $($($result),*)? }
            enum __Attrs { $($($attr),*)? }
            enum __Regions { $($($region),*)? }
            enum __Successors { $($($successor),*)? }

            pub struct __Fields {
                $($(pub $operand: $crate::Name<$crate::ValueId>,)*)?
                $($(pub $attr: $crate::Name<$crate::Attr>,)*)?
                $($(pub $region: $crate::Name<$crate::RegionId>,)*)?
                $($(pub $successor: $crate::Name<$crate::BlockId>,)*)?
            }

            const __SHARED: $crate::schema::OpSpec = $crate::schema::OpSpec::new(
                &[$($(__Field::new(stringify!($operand), <$operand_arity as __Arity>::COUNT, &[$($operand_type)?])),*)?],
                &[$($(__Field::new(stringify!($result), <$result_arity as __Arity>::COUNT, &[$($result_type)?])),*)?],
                &[$($(__AttrField::new::<$presence>(&[$($attr_name,)? stringify!($attr)], &[$($default)?])),*)?],
                &[$($(__Field::new(stringify!($region), <$region_arity as __Arity>::COUNT, &[])),*)?],
                &[$($(__Field::new(stringify!($successor), <$successor_arity as __Arity>::COUNT, &[])),*)?],
            ).described(stringify!($view), concat!($($doc),*))$(.$method($($arg),*))*;

            static __DEFS: [$crate::schema::OpDef; [$($name),+].len()] =
                [$($crate::schema::OpDef::new(__SHARED.named($name, concat!($($kind_doc),*))$(.$own($($own_arg),*))*)),+];

            impl<'a> $crate::schema::View<'a> for $view<'a> {
                type Fields = __Fields;
                type Of<'b> = $view<'b>;
                const DEFS: &'static [$crate::schema::OpDef] = &__DEFS;
                #[inline]
                fn wrap(op: $crate::Op<'a>) -> Self {
                    Self(op)
                }
            }

            impl<'a> ::std::ops::Deref for $view<'a> {
                type Target = $crate::Op<'a>;
                #[inline]
                fn deref(&self) -> &$crate::Op<'a> {
                    &self.0
                }
            }

            impl $view<'static> {
                /// The names of its operand groups, attributes, regions and successors, spelled like their accessors.
                pub const FIELDS: &'static __Fields = &__Fields {
                    $($($operand: $crate::Name::new(stringify!($operand)),)*)?
                    $($($attr: $crate::Name::new([$($attr_name,)? stringify!($attr)][0]),)*)?
                    $($($region: $crate::Name::new(stringify!($region)),)*)?
                    $($($successor: $crate::Name::new(stringify!($successor)),)*)?
                };
                $(
                    #[doc = concat!("`", $name, "`.")]
                    $(#[doc = $kind_doc])*
                    pub const $kind: $crate::OpKind = $crate::OpKind::new(&__DEFS[__Kinds::$kind as usize]);
                )+
            }

            impl<'a> $view<'a> {
                $($(
                    #[doc = concat!("The operand group `", stringify!($operand), "`.")]
                    #[inline]
                    pub fn $operand(self) -> <$operand_arity as __Arity>::Of<'a, $crate::ValueId> {
                        <$operand_arity as __Arity>::pick(self.0.operand_group_at(__Operands::$operand as usize))
                    }
                )*)?
                $($(
                    #[doc = concat!("The result group `", stringify!($result), "`.")]
                    #[inline]
                    pub fn $result(self) -> <$result_arity as __Arity>::Of<'a, $crate::ValueId> {
                        <$result_arity as __Arity>::pick(self.0.result_group_at(__Results::$result as usize))
                    }
                )*)?
                $($(
                    #[doc = concat!("The attribute `", stringify!($attr), "`" $(, ", named `", $attr_name, "` in MLIR")?, ".")]
                    #[inline]
                    pub fn $attr(self) -> <$presence as __Presence>::Value<'a> {
                        <$presence as __Presence>::get(self.0, __Attrs::$attr as usize)
                    }
                )*)?
                $($(
                    #[doc = concat!("The region group `", stringify!($region), "`.")]
                    #[inline]
                    pub fn $region(self) -> <$region_arity as __Arity>::Of<'a, $crate::RegionId> {
                        <$region_arity as __Arity>::pick(self.0.region_group_at(__Regions::$region as usize))
                    }
                )*)?
                $($(
                    #[doc = concat!("The successor group `", stringify!($successor), "`.")]
                    #[inline]
                    pub fn $successor(self) -> <$successor_arity as __Arity>::Of<'a, $crate::BlockId> {
                        <$successor_arity as __Arity>::pick(self.0.successor_group_at(__Successors::$successor as usize))
                    }
                )*)?
            }
        };
    };
}
