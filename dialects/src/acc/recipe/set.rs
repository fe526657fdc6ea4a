//! The recipes to add to one module, each made once.

use accolade_ir_core::{Context, Loc, Module, Op, Symbols, Unit};
use foldhash::{HashMap, HashSet};

use super::RecipeSpec;
use super::populate::populate;
use crate::acc::{FirstprivateRecipe, Generated, OpenAccSupport, PrivateRecipe, Purpose, Recipe, ReductionRecipe};

/// Makes recipes from types, and shares those that are equal.
///
/// ```
/// use accolade_dialects::acc::{Purpose, RecipeSpec, Recipes, ReductionOperator};
/// use accolade_dialects::fir::FortranSupport;
/// use accolade_ir_core::{Context, Loc, Module};
///
/// let cx = Context::new(&accolade_dialects::registry());
/// let mut module = Module::new(&cx);
/// let vector = cx.parse_type("!fir.box<!fir.array<?xf64>>").unwrap();
/// let sum = RecipeSpec::new(Purpose::Reduction(ReductionOperator::Add), vector);
///
/// let mut recipes = Recipes::new(&cx, &FortranSupport);
/// for _ in 0..2 {
///     assert_eq!(recipes.provide(&module.symbols(), &sum, Loc::UNKNOWN)?, "reduction_add_box_Uxf64");
/// }
/// recipes.add_to(&mut module);
/// assert!(module.verify().is_empty());
/// assert_eq!(module.units().len(), 1);
/// assert!(module.to_string().contains("} destroy {"));
/// # Ok::<(), accolade_dialects::acc::Unsupported>(())
/// ```
pub struct Recipes<'a> {
    cx: &'a Context,
    support: &'a dyn OpenAccSupport,
    names: HashMap<RecipeSpec, String>,
    /// The names in `names`, and those of `declarations`.
    taken: HashSet<String>,
    recipes: Vec<Unit>,
    declarations: Vec<Unit>,
}

impl<'a> Recipes<'a> {
    /// An empty set, whose recipes `support` names.
    pub fn new(cx: &'a Context, support: &'a dyn OpenAccSupport) -> Self {
        Self {
            cx,
            support,
            names: HashMap::default(),
            taken: HashSet::default(),
            recipes: Vec::new(),
            declarations: Vec::new(),
        }
    }

    /// The symbol of the recipe for `spec`, which is made at `loc` unless this set has it, or the module has a recipe
    /// of that name, clause and type. A name that stands for something else gets a number.
    pub fn provide(&mut self, symbols: &Symbols<'_>, spec: &RecipeSpec, loc: Loc) -> Generated<&str> {
        if !self.names.contains_key(spec) {
            let name = self.free_name(symbols, spec);
            if symbols.get(&name).is_none() {
                let (recipe, declarations) = populate(self.cx, symbols, &name, spec, loc)?;
                self.recipes.push(recipe);
                declarations.into_iter().for_each(|declaration| self.declare(symbols, declaration));
            }
            self.taken.insert(name.clone());
            self.names.insert(spec.clone(), name);
        }
        Ok(&self.names[spec])
    }

    /// Adds the new recipes to the start of the module, the latest first as LLVM does, and what they call to its end.
    pub fn add_to(self, module: &mut Module) {
        let units = module.units_mut();
        units.splice(0..0, self.recipes.into_iter().rev());
        units.extend(self.declarations);
    }

    fn free_name(&self, symbols: &Symbols<'_>, spec: &RecipeSpec) -> String {
        let stem = self.support.recipe_name(self.cx, spec);
        let mut name = stem.clone();
        for number in 1.. {
            if !self.taken.contains(&name) && symbols.get(&name).is_none_or(|op| serves(op, spec)) {
                break;
            }
            name = format!("{stem}.{number}");
        }
        name
    }

    fn declare(&mut self, symbols: &Symbols<'_>, declaration: Unit) {
        let name = declaration.top_ops().find_map(Op::symbol_name);
        if name.is_none_or(|name| symbols.get(name).is_none() && self.taken.insert(name.to_owned())) {
            self.declarations.push(declaration);
        }
    }
}

/// Whether `op` is a recipe of the clause and type in `spec`. An opaque pointer's type does not tell enough.
fn serves(op: Op<'_>, spec: &RecipeSpec) -> bool {
    let Some(recipe) = Recipe::of(op).filter(|recipe| recipe.var_type() == spec.ty && spec.pointee.is_none()) else {
        return false;
    };
    match spec.purpose {
        Purpose::Private => recipe.is::<PrivateRecipe>(),
        Purpose::Firstprivate => recipe.is::<FirstprivateRecipe>(),
        Purpose::Reduction(operator) => {
            op.cast::<ReductionRecipe>().is_some_and(|recipe| recipe.operator() == operator)
        }
    }
}
