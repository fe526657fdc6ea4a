//! `affine_map<...>` and `affine_set<...>`.

mod expr;

use expr::{Expr, Operator};
use foldhash::HashMap;

use crate::schema::AttrKind;
use crate::{Attr, Context, DialectAttr, Reader, Result, Writer};

/// Simplifying walks the expression so far at each operator, so their number is bounded.
const MOST_OPERATORS: u32 = 256;

/// The numbers of dimensions and symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Inputs {
    dimensions: usize,
    symbols: usize,
}

impl Inputs {
    fn write<'w, 'a>(self, w: &'w mut Writer<'a>) -> &'w mut Writer<'a> {
        w.text("(").list(0..self.dimensions, |w, index| w.text("d").int(index)).text(")");
        if self.symbols == 0 {
            w
        } else {
            w.text("[").list(0..self.symbols, |w, index| w.text("s").int(index)).text("]")
        }
    }
}

/// `affine_map<(d0, d1)[s0] -> (d0 + s0, d1)>`. Its short form is what stands between the angle brackets.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    inputs: Inputs,
    results: Box<[Expr]>,
}

impl AffineMap {
    /// The number of dimensions that it takes.
    pub(crate) fn dimension_count(&self) -> usize {
        self.inputs.dimensions
    }

    /// The number of symbols that it takes.
    pub fn symbol_count(&self) -> usize {
        self.inputs.symbols
    }

    /// The dimension that each result is, if the map only reorders them.
    pub fn permutation(&self) -> Option<Vec<usize>> {
        let mut is_unused = vec![true; self.inputs.dimensions];
        let order = self.results.iter().map(|result| match *result {
            Expr::Dimension(index) => std::mem::take(&mut is_unused[index]).then_some(index),
            _ => None,
        });
        order.collect::<Option<Vec<_>>>().filter(|order| order.len() == self.inputs.dimensions)
    }

    pub(super) fn is_identity(&self) -> bool {
        self.permutation().is_some_and(|order| order.is_sorted())
    }

    fn write_short<'w, 'a>(&self, w: &'w mut Writer<'a>) -> &'w mut Writer<'a> {
        self.inputs.write(w).text(" -> (").list(&self.results, |w, result| result.write(w)).text(")")
    }
}

impl DialectAttr for AffineMap {
    fn write(&self, w: &mut Writer<'_>) {
        self.write_short(w.text("affine_map<")).text(">");
    }

    fn alias(&self, _: &Context) -> Option<String> {
        Some("map".into())
    }
}

impl AttrKind for AffineMap {
    type Value<'a> = &'a Self;
    const DESCRIPTION: &'static str = "an affine map";

    fn get(cx: &Context, attr: Attr) -> Option<&Self> {
        cx.attr_as(attr)
    }

    fn starts(r: &Reader<'_>) -> bool {
        r.at("(")
    }

    fn read(r: &mut Reader<'_>) -> Result<Attr> {
        let mut scope = Scope::read(r)?;
        r.expect("->")?;
        let results = r.list("(", ")", |r| scope.expression(r))?.into();
        Ok(r.cx().dialect_attr(Self { inputs: scope.inputs, results }))
    }

    fn write(w: &mut Writer<'_>, attr: Attr) {
        Self::get(w.cx(), attr).map(|map| map.write_short(w));
    }
}

/// `affine_set<(d0) : (d0 - 1 >= 0)>`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct AffineSet {
    inputs: Inputs,
    /// Each expression with its relation to zero.
    constraints: Box<[(Expr, &'static str)]>,
}

impl AffineSet {
    pub(super) fn read(r: &mut Reader<'_>) -> Result<Attr> {
        let mut scope = Scope::read(r)?;
        r.expect(":")?;
        let mut constraints = r.list("(", ")", |r| scope.constraint(r))?;
        if constraints.is_empty() {
            constraints.push((Expr::Constant(0), "=="));
        }
        Ok(r.cx().dialect_attr(Self { inputs: scope.inputs, constraints: constraints.into() }))
    }
}

impl DialectAttr for AffineSet {
    fn write(&self, w: &mut Writer<'_>) {
        self.inputs.write(w.text("affine_set<")).text(" : (");
        w.list(&self.constraints, |w, (expr, relation)| expr.write(w).text(" ").text(relation).text(" 0")).text(")>");
    }

    fn alias(&self, _: &Context) -> Option<String> {
        Some("set".into())
    }
}

/// The names of the inputs, while the expressions that use them are read.
#[derive(Default)]
struct Scope<'a> {
    inputs: Inputs,
    names: HashMap<&'a str, Expr>,
    /// How many the current expression has so far.
    operators: u32,
}

impl<'a> Scope<'a> {
    fn read(r: &mut Reader<'a>) -> Result<Self> {
        let mut scope = Self::default();
        scope.inputs.dimensions = scope.declare(r, ("(", ")"), Expr::Dimension)?;
        if r.at("[") {
            scope.inputs.symbols = scope.declare(r, ("[", "]"), Expr::Symbol)?;
        }
        Ok(scope)
    }

    fn declare(&mut self, r: &mut Reader<'a>, (open, close): (&str, &str), input: fn(usize) -> Expr) -> Result<usize> {
        let earlier = self.names.len();
        r.each(open, close, |r| {
            let (start, name) = (r.position(), r.keyword()?);
            match self.names.insert(name, input(self.names.len() - earlier)) {
                Some(_) => Err(r.error_at(start, format_args!("`{name}` is declared twice"))),
                None => Ok(()),
            }
        })?;
        Ok(self.names.len() - earlier)
    }

    fn constraint(&mut self, r: &mut Reader<'a>) -> Result<(Expr, &'static str)> {
        let lhs = self.expression(r)?;
        let Some(sign) = [">", "<", "="].into_iter().find(|sign| r.eat(sign)) else {
            return Err(r.expected("`>=`, `<=` or `==`"));
        };
        r.expect("=")?;
        let rhs = self.expression(r)?;
        Ok(if sign == "<" { (rhs.minus(&lhs), ">=") } else { (lhs.minus(&rhs), if sign == "=" { "==" } else { ">=" }) })
    }

    fn expression(&mut self, r: &mut Reader<'a>) -> Result<Expr> {
        self.operators = 0;
        self.sum(r)
    }

    fn sum(&mut self, r: &mut Reader<'a>) -> Result<Expr> {
        let mut sum = self.product(r)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| r.eat(sign)) {
            let term = self.product(r)?;
            sum = if sign == "+" { Operator::Add.apply(&sum, &term) } else { sum.minus(&term) };
        }
        Ok(sum)
    }

    fn product(&mut self, r: &mut Reader<'a>) -> Result<Expr> {
        const OPERATORS: [Operator; 4] = [Operator::Mul, Operator::FloorDiv, Operator::CeilDiv, Operator::Mod];
        let mut product = self.factor(r)?;
        while let Some(operator) = OPERATORS.into_iter().find(|operator| r.eat(operator.spelling())) {
            let (start, factor) = (r.position(), self.factor(r)?);
            if !(factor.is_symbolic() || (operator == Operator::Mul && product.is_symbolic())) {
                return Err(r.error_at(start, "this is not affine: a factor or divisor must not hold a dimension"));
            }
            product = operator.apply(&product, &factor);
        }
        Ok(product)
    }

    fn factor(&mut self, r: &mut Reader<'a>) -> Result<Expr> {
        self.operators += 1;
        if self.operators > MOST_OPERATORS {
            return Err(r.error(format_args!("an affine expression can have at most {MOST_OPERATORS} operators")));
        }
        let start = r.position();
        match r.peek() {
            b'(' => r.enclosed("(", ")", |r| r.nested(|r| self.sum(r))),
            b'-' => r.expect("-").and_then(|()| r.nested(|r| self.factor(r))).map(|factor| factor.times(-1)),
            b'0'..=b'9' => r.integer().map(Expr::Constant),
            _ => (r.try_keyword().and_then(|name| self.names.get(name).cloned()))
                .ok_or_else(|| r.error_at(start, "expected a number, or a dimension or symbol that is declared")),
        }
    }
}
