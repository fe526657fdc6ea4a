//! The compute constructs of a program. In their text, `$X` is the array that they write and `$Y` the one they read.

use super::variables::Array;
use super::{Choices, Mapping};

/// Each routine with the name that calls it. `$T` is the type of the data.
const ROUTINES: [(&str, &str); 5] = [
    (
        "mixed(",
        "pure $T function mixed(x, y)\n!$acc routine seq\n$T, intent(in) :: x\ninteger, value :: y\n\
        y = y + 1\nmixed = mod(int(x) + y, 17)\nend function\n",
    ),
    (
        "split(",
        "subroutine split(x, part)\n!$acc routine seq\n$T, intent(in) :: x\n$T, intent(out) :: part\n\
        part = mod(int(x), 5)\nend subroutine\n",
    ),
    (
        "mirror(",
        "subroutine mirror(n, x, y)\n!$acc routine vector\ninteger, intent(in) :: n\n$T :: x(n), y(n), work(n), s\n\
        integer :: i\ns = 0\n!$acc loop vector reduction(+:s)\ndo i = 1, n\nwork(i) = y(i) + 1\ns = s + y(i)\nend do\n\
        work(1) = mod(int(s), 7)\n!$acc loop vector\ndo i = 1, n\nx(i) = work(n + 1 - i)\nend do\nend subroutine\n",
    ),
    (
        "tally(",
        "subroutine tally(y, s)\n!$acc routine worker\n$T, intent(in) :: y(:)\n$T, intent(out) :: s\n\
        $T :: sum\ninteger :: i\nsum = 0\n!$acc loop reduction(+:sum)\ndo i = 1, size(y)\nsum = sum + y(i)\nend do\n\
        s = sum\nend subroutine\n",
    ),
    (
        "spread_out(",
        "subroutine spread_out(x, y)\n!$acc routine gang\n$T :: x(:, :), y(:, :)\ninteger :: i, j\n\
        !$acc loop gang\ndo j = 1, size(x, 2)\n!$acc loop vector\ndo i = 1, size(x, 1)\n\
        x(i, j) = mod(int(x(i, j) + y(i, j)), 19)\nend do\nend do\nend subroutine\n",
    ),
];

/// Statements that give `$X(i, j)` a value, and may use the scalars `t` and `k`.
const ELEMENTS: [&str; 11] = [
    "$X(i, j) = $X(i, j) + $Y(i, j)",
    "t = $Y(n + 1 - i, m + 1 - j) + shift\n$X(i, j) = mod(int($X(i, j) + t), 23)",
    "if ($Y(i, j) > 5) then\nt = 2\nelse\nt = $Y(i, j)\nend if\n$X(i, j) = $X(i, j) + t",
    "if (mod(i + j, 3) == 0) cycle\n$X(i, j) = $X(i, j) + 1",
    "k = int($Y(i, j))\ndo while (k > 3)\nk = k / 2\nend do\n$X(i, j) = $X(i, j) + k",
    "select case (mod(i, 3))\ncase (0)\n$X(i, j) = 1\ncase (1)\n$X(i, j) = $X(i, j) + j\nend select",
    "do k = 1, n\nif ($Y(k, j) > mod(i, 9)) exit\nend do\n$X(i, j) = $X(i, j) + k",
    "block\ninteger :: pair(2)\npair = [i, j]\n$X(i, j) = $X(i, j) + pair(1 + mod(i, 2))\nend block",
    "$X(i, j) = $X(i, j) + mixed($Y(i, j), i)",
    "call split($Y(i, j), t)\n$X(i, j) = $X(i, j) + t",
    "t = 0\ndo k = 1, m\nt = t + $Y(i, k)\nend do\n$X(i, j) = mod(int($X(i, j) + t), 29)",
];

const ARRAY_STATEMENTS: [&str; 16] = [
    "$X = $X + $Y",
    "$X(:, :) = $X + 1",
    "$X(2:, :) = $X(:n - 1, :) + 1",
    "$X(:, 1) = $X(:, m) + $Y(n:1:-1, 1)",
    "$X(1, :) = $X(n, :) + v",
    "where ($Y > 4) $X = $X + 2",
    "where ($X > 6)\n$X = 1\nelsewhere ($Y > 6)\n$X = $X + $Y\nelsewhere\n$Y(:, :) = 3\nend where",
    "where ($X(2:, :) > 4) $X(:n - 1, :) = $X(2:, :)",
    "forall (i = 1:n, j = 1:m, $Y(i, j) > 2) $X(i, j) = $X(i, j) + i",
    "forall (i = 2:n) $X(i, 1) = $X(i - 1, 1) + 1",
    "total = total + sum($X - $Y, mask = $Y > 3)",
    "total = total + maxval($X) - minval($Y(:, 1)) + count($X > $Y)",
    "if (any($X > 9) .and. .not. all($Y > 0)) total = total + 1",
    "v = v + sum($Y, 1)",
    "total = total + mod(int(dot_product($X(:, 1), $Y(:, m))), 31)",
    "do k = 1, 2\n$X(:, m) = $X(:, m) + k\ntotal = total + sum($X(:, m))\nend do",
];

pub(super) struct Writer<'a, 'c> {
    pub(super) choices: &'a mut Choices<'c>,
    arrays: &'a [Array; 2],
    mapping: Mapping,
    /// All that it has written.
    text: String,
}

impl<'a, 'c> Writer<'a, 'c> {
    pub(super) fn new(choices: &'a mut Choices<'c>, arrays: &'a [Array; 2], mapping: Mapping) -> Self {
        Self { choices, arrays, mapping, text: String::new() }
    }

    /// The routines that the steps call.
    pub(super) fn routines(&self, ty: &str) -> String {
        ROUTINES.iter().filter(|(name, _)| self.text.contains(name)).map(|(_, text)| text.replace("$T", ty)).collect()
    }

    /// One construct.
    pub(super) fn step(&mut self) -> String {
        let shapes = [
            Self::nest,
            Self::nest,
            Self::collapsed,
            Self::column_sums,
            Self::reduction,
            Self::private_array,
            Self::histogram,
            Self::calls,
            Self::array_statements,
            Self::array_statements,
            Self::two_loops,
            Self::rare,
        ];
        let text = self.choices.pick(&shapes)(self);
        let first = self.choices.below(2);
        let text = text.replace("$X", &self.arrays[first].name()).replace("$Y", &self.arrays[1 - first].name());
        self.text += &text;
        text
    }

    /// A construct around `body`, which is combined with it if that is one loop and so chosen.
    fn construct(&mut self, kind: &str, own: &str, body: &str) -> String {
        let mut clauses = own.to_owned();
        let is_implicit = self.arrays.iter().all(Array::is_mapped_implicitly) && self.choices.flag();
        let parents = |clause| self.arrays.iter().map(|array| array.parent_clause(clause)).collect::<String>();
        clauses += &match (self.mapping, is_implicit) {
            (Mapping::ByEachConstruct, true) => self.choices.pick(&["", " if(n > 3)"]).to_owned(),
            (Mapping::ByEachConstruct, false) => format!("{} copy($X, $Y)", parents("copyin")),
            (_, true) => self.choices.pick(&["", " default(present)"]).to_owned(),
            (_, false) => format!("{} present($X, $Y)", parents("present")),
        };
        if kind != "serial" {
            clauses +=
                self.choices.pick(&["", "", " num_gangs(2)", " vector_length(32)", " num_gangs(m) num_workers(2)"]);
        }
        let (queue, wait) =
            self.choices.pick(&[("", ""), (" async(1)", "!$acc wait(1)\n"), (" async", "!$acc wait\n")]);
        let is_one_loop = body.matches("\n!$end\n").count() == 0 && !own.contains("private");
        match body.strip_prefix("!$acc loop").filter(|_| is_one_loop && own.is_empty() && self.choices.flag()) {
            Some(rest) => format!("!$acc {kind} loop{clauses}{queue}{rest}\n{wait}"),
            None => format!("!$acc {kind}{clauses}{queue}\n{}\n!$acc end {kind}\n{wait}", body.replace("!$end\n", "")),
        }
    }

    fn kind(&mut self) -> &'static str {
        self.choices.pick(&["parallel", "kernels", "parallel", "serial"])
    }

    /// The directives of a loop over the columns and of one over the rows inside it. A loop that has none, or that is
    /// not for gangs, would be run by each gang, so the outer one is sequential only where there is one gang.
    fn directives(&mut self, kind: &str) -> [String; 2] {
        let outer =
            self.choices.pick(&[" gang", "", " gang worker", " independent", " auto", " gang auto", " gang(static:1)"]);
        let inner = self.choices.pick(&[" vector", "", " seq", " auto", " independent", " vector independent"]);
        let is_bare = kind == "kernels" && self.choices.flag();
        [outer, inner].map(|clauses| if is_bare { "! no directive".to_owned() } else { format!("!$acc loop{clauses}") })
    }

    fn nest(&mut self) -> String {
        let kind = self.kind();
        let ([outer, inner], element) = (self.directives(kind), self.choices.pick(&ELEMENTS));
        let rows = self.choices.pick(&["1, n", "n, 1, -1", "2, n - 1", "j, n, 2"]);
        self.construct(
            kind,
            "",
            &format!(
                "{outer} private(t, k)\ndo j = 1, m\n{inner} private(t, k)\ndo i = {rows}\n{element}\nend do\nend do"
            ),
        )
    }

    fn collapsed(&mut self) -> String {
        let (kind, element) = (self.kind(), self.choices.pick(&ELEMENTS));
        let clauses =
            self.choices.pick(&["collapse(2)", "gang vector collapse(2)", "tile(4, 2)", "independent collapse(2)"]);
        let body = match self.choices.below(4) {
            0 if !element.contains("call") && !element.contains("exit") => {
                format!("!$acc loop private(t, k)\ndo concurrent (j = 1:m, i = 1:n)\n{element}\nend do")
            }
            _ => format!("!$acc loop {clauses} private(t, k)\ndo j = 1, m\ndo i = 1, n\n{element}\nend do\nend do"),
        };
        self.construct(kind, "", &body)
    }

    /// The operator of a reduction, and the statement that adds `$Y(i, j)` to `$S` with it.
    fn accumulation(&mut self, total: &str) -> (&'static str, String) {
        let (operator, text) = self.choices.pick(&[
            ("+", "$S = $S + $Y(i, j)"),
            ("max", "$S = max($S, $Y(i, j) + j)"),
            ("min", "$S = min($Y(i, j) - i, $S)"),
            ("+", "if ($Y(i, j) > 4) $S = $S - 1"),
        ]);
        (operator, text.replace("$S", total))
    }

    fn column_sums(&mut self) -> String {
        let kind = self.kind();
        let ([outer, inner], (operator, add)) = (self.directives(kind), self.accumulation("s"));
        let after = self.choices.pick(&[
            "v(j) = v(j) + s",
            "$X(1, j) = abs(s)\n!$acc loop\ndo i = 2, n\n$X(i, j) = mod(int($X(i, j) + $X(1, j) + abs(s)), 37)\nend do",
            "if (s > 8) then\n!$acc loop vector\ndo i = 1, n\n$X(i, j) = $X(i, j) + 1\nend do\nend if",
        ]);
        let sum = format!("s = 1\n{inner} reduction({operator}:s)\ndo i = 1, n\n{add}\nend do");
        self.construct(kind, "", &format!("{outer} private(s)\ndo j = 1, m\n{sum}\n{after}\nend do"))
    }

    fn reduction(&mut self) -> String {
        let kind = self.kind();
        let total = self.choices.pick(&["total", "total", "h(1 + mod(i, 4))"]);
        let ([outer, inner], (operator, add)) = (self.directives(kind), self.accumulation(total));
        let clause = format!(" reduction({operator}:{})", total.split('(').next().unwrap_or(total));
        let own = if kind != "kernels" && self.choices.flag() { &clause } else { "" };
        self.construct(
            kind,
            own,
            &format!("{outer}{clause}\ndo j = 1, m\n{inner}{clause}\ndo i = 1, n\n{add}\nend do\nend do"),
        )
    }

    fn private_array(&mut self) -> String {
        let (kind, fill) = (
            self.kind(),
            self.choices.pick(&["!$acc loop vector\ndo i = 1, n\nw(i) = $Y(i, j) + j\nend do", "w = $Y(:, j) + 1"]),
        );
        let (own, of_loop) =
            if kind == "parallel" && self.choices.flag() { (" private(w)", "") } else { ("", " private(w)") };
        let rest = self.choices.pick(&[
            "!$acc loop vector\ndo i = 1, n\n$X(i, j) = $X(i, j) + w(n + 1 - i)\nend do",
            "$X(:, j) = w(n:1:-1)",
            "do i = 2, n\nw(i) = mod(int(w(i) + w(i - 1)), 41)\nend do\nv(j) = v(j) + w(n)",
        ]);
        self.construct(kind, own, &format!("!$acc loop gang{of_loop}\ndo j = 1, m\n{fill}\n{rest}\nend do"))
    }

    fn histogram(&mut self) -> String {
        let index = "k = 1 + mod(int($Y(i, j)), 4)";
        if self.choices.flag() {
            let clear = "!$acc loop vector\ndo k = 1, 4\nown(k) = 0\nend do\n!$end";
            let count =
                format!("!$acc loop gang\ndo j = 1, m\ndo i = 1, n\n{index}\nown(k) = own(k) + 1\nend do\nend do");
            let merge = "!$acc loop vector\ndo k = 1, 4\n!$acc atomic update\nh(k) = h(k) + own(k)\nend do";
            return self.construct("parallel", " private(own)", &format!("{clear}\n{count}\n{merge}"));
        }
        let kind = self.kind();
        let ([outer, inner], update) =
            (self.directives(kind), self.choices.pick(&["h(k) = h(k) + 1", "h(k) = max(h(k), $Y(i, j) + i)"]));
        self.construct(kind, "", &format!("{outer} private(k)\ndo j = 1, m\n{inner} private(k)\ndo i = 1, n\n{index}\n!$acc atomic\n{update}\nend do\nend do"))
    }

    fn calls(&mut self) -> String {
        let kind = self.choices.pick(&["parallel", "serial"]);
        let body = self.choices.pick(&[
            "!$acc loop gang\ndo j = 1, m\ncall mirror(n, $X(:, j), $Y(:, j))\nend do",
            "!$acc loop private(s)\ndo j = 1, m\ncall tally($Y(:, j), s)\nv(j) = v(j) + s\nend do",
            "call spread_out($X, $Y)",
        ]);
        self.construct(kind, "", body)
    }

    fn array_statements(&mut self) -> String {
        let statements: Vec<_> = (0..=self.choices.below(3)).map(|_| self.choices.pick(&ARRAY_STATEMENTS)).collect();
        let body = self.perhaps_branching(statements[0], &statements[1..].join("\n"));
        self.construct("kernels", "", &body)
    }

    /// Two pieces of code in turn, in a loop, or under conditions that they may change.
    fn perhaps_branching(&mut self, first: &str, second: &str) -> String {
        let [outer, inner] =
            [(); 2].map(|()| self.choices.pick(&["n > 1", "$X(1, 1) > 4", "$Y(n, m) < 5", "total > 9"]));
        match self.choices.below(10) {
            1 => format!("if ({outer}) then\n{first}\n{second}\nend if"),
            2 => format!("if ({outer}) then\n{first}\nelse if ({inner}) then\n{second}\nend if"),
            3 => format!("if ({outer}) then\n{first}\nif ({inner}) then\n{second}\nend if\nend if"),
            4 => format!("do round = 1, m\n{first}\nv(round) = v(round) + $X(1, 1)\n{second}\nend do"),
            5 => format!("do round = 1, 2\n{first}\nif ({outer}) exit\n{second}\nend do"),
            6 => format!("round = 0\ndo while (round < 2 .and. {outer})\nround = round + 1\n{first}\n{second}\nend do"),
            7 => format!("select case (mod(int($X(1, 1)), 3))\ncase (0)\n{first}\ncase (2:)\n{second}\nend select"),
            8 => format!(
                "if ({outer}) then\ndo round = 2, 1, -1\nif ({inner}) then\n{first}\nend if\nend do\nend if\n{second}"
            ),
            _ => format!("{first}\n{second}"),
        }
    }

    /// In `kernels`, a loop may use all that the one before it made.
    fn two_loops(&mut self) -> String {
        let ([outer, inner], element) = (self.directives("kernels"), self.choices.pick(&ELEMENTS));
        let first = format!(
            "{outer} private(t, k)\ndo j = 1, m\n{inner} private(t, k)\ndo i = 1, n\n{element}\nend do\nend do\n!$end"
        );
        let second = self.choices.pick(&[
            "do j = 1, m\ndo i = 1, n\nt = $X(n + 1 - i, m + 1 - j)\n$Y(i, j) = mod(int(t), 13)\ntotal = total + t\nend do\nend do",
            "do j = 2, m\ndo i = 1, n\n$X(i, j) = mod(int($X(i, j) + $X(i, j - 1)), 43)\nend do\nend do",
            "do i = 1, n\nt = $X(i, m)\n$Y(i, 1) = mod(int(t), 7)\nend do\ntotal = total + t",
        ]);
        let body = self.perhaps_branching(&first, second);
        self.construct("kernels", "", &body)
    }

    /// Gangs that take different ways, that lie along another dimension, or that keep their columns across loops.
    fn rare(&mut self) -> String {
        let (own, body) = self.choices.pick(&[
            (" firstprivate(found)", "!$acc loop gang\ndo j = 1, m\nif (j == (m + 1) / 2) found = j\nend do\n!$end\n\
                if (found > 0) then\n!$acc loop vector\ndo i = 1, n\n$X(i, found) = $X(i, found) + found\nend do\nend if"),
            ("", "!$acc loop gang(dim:2)\ndo j = 1, m\n!$acc loop gang(dim:1) vector\ndo i = 1, n\n$X(i, j) = $X(i, j) + i\nend do\nend do"),
            ("", "!$acc loop seq\ndo j = 2, m\n!$acc loop gang(static:1) vector\ndo i = 1, n\n\
                $X(i, j) = mod(int($X(i, j) + $X(i, j - 1)), 47)\nend do\nend do"),
        ]);
        self.construct("parallel", own, body)
    }
}
