//! Valid, race-free Fortran programs with directives. Each prints the same as it does with its directives ignored.
//!
//! A program is what a [`Tape`] of bytes chooses. A zero chooses the plainest way, so a failure [shrinks](shrink) by
//! clearing bytes. All data is whole numbers, so the order of a sum does not show.

mod statements;
mod variables;

use std::fmt::Write;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::strategy::{Strategy, ValueTree};

use self::statements::Writer;
use self::variables::Array;

/// No program makes more choices than this.
const TAPE_LENGTH: usize = 192;

/// The choices that make one program.
pub type Tape = Vec<u8>;

/// The tapes of the [seed](crate::runner).
pub fn tapes(count: usize) -> Vec<Tape> {
    let (mut runner, tape) = (crate::runner(0), vec(any::<u8>(), TAPE_LENGTH));
    (0..count).map(|_| tape.new_tree(&mut runner).expect("any bytes will do").current()).collect()
}

/// A tape with as few choices as `fails` needs.
pub fn shrink(mut tape: Tape, fails: impl Fn(&Tape) -> bool) -> Tape {
    for length in (0..TAPE_LENGTH.ilog2()).rev().map(|bit| 1 << bit) {
        for start in (0..tape.len()).step_by(length) {
            let mut plainer = tape.clone();
            plainer[start..].iter_mut().take(length).for_each(|byte| *byte = 0);
            let is_same = sources(std::slice::from_ref(&plainer)) == sources(std::slice::from_ref(&tape));
            if is_same || fails(&plainer) {
                tape = plainer;
            }
        }
    }
    tape
}

/// The two files of an executable that runs one program for each tape, in the order to compile them. Each line that it
/// prints starts with the position of its tape.
pub fn sources(tapes: &[Tape]) -> [String; 2] {
    let (mut library, mut main, mut uses, mut calls) = (String::new(), String::new(), String::new(), String::new());
    for (number, tape) in tapes.iter().enumerate() {
        let choices = &mut Choices(tape.iter());
        let is_apart = choices.flag();
        let (routines, program) = program(number, choices);
        if is_apart { &mut library } else { &mut main }.push_str(&routines);
        main += &program;
        _ = writeln!(uses, "use program{number}, only: run{number}");
        _ = writeln!(calls, "call run{number}");
    }
    [library + "module library\nend module\n", format!("{main}program main\n{uses}{calls}end program\n")]
}

struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.0.next().map_or(0, |&byte| usize::from(byte) % count)
    }

    fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }
}

/// How the arrays get to the device.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mapping {
    ByEachConstruct,
    DataConstruct,
    EnterAndExit,
}

/// The module of a program's routines, and its own.
fn program(number: usize, choices: &mut Choices<'_>) -> (String, String) {
    let (rows, columns) = (choices.pick(&[5, 2, 37, 150]), choices.pick(&[3, 1, 2, 9]));
    let ty = choices.pick(&["integer", "real(8)", "integer(8)"]);
    let arrays = ["a", "b"].map(|name| Array::choose(name, ty, number, choices));
    let mapping = choices.pick(&[Mapping::ByEachConstruct, Mapping::DataConstruct, Mapping::EnterAndExit]);
    let mut writer = Writer::new(choices, &arrays, mapping);
    let steps: String = (0..=writer.choices.below(3)).map(|_| writer.step()).collect();
    let routines = writer.routines(ty);

    let all = |part: fn(&Array) -> String| arrays.iter().map(part).collect::<String>();
    let (names, parents) = (arrays.each_ref().map(Array::name).join(", "), all(|array| array.parent_clause("copyin")));
    let (enter, exit) = match mapping {
        Mapping::ByEachConstruct => Default::default(),
        Mapping::DataConstruct => (format!("!$acc data{parents} copy({names}, v, h)\n"), "!$acc end data\n".into()),
        Mapping::EnterAndExit => (
            format!("!$acc enter data{parents} copyin({names}, v, h)\n"),
            format!(
                "!$acc update self(v, h)\n!$acc exit data copyout({names}) delete(v, h)\n{}",
                all(|array| array.parent_exit())
            ),
        ),
    };
    let [a, b] = arrays.each_ref().map(Array::name);
    let own = format!(
        "module program{number}\nuse routines{number}\nimplicit none\nprivate\npublic run{number}\n\
         integer, parameter :: rows = {rows}, columns = {columns}\n{}contains\n\
         subroutine run{number}\n{ty} :: a(rows, columns), b(2 * rows, columns)\n\
         call work(rows, columns, a, b(::2, :))\nend subroutine\n\
         subroutine work(n, m, a_in, b_in)\ninteger, intent(in) :: n, m\n{}\
         {ty} :: v(m), h(4), w(n), own(4), s, t, total\ninteger :: i, j, k, shift, found, round\n\
         {}shift = n + m; total = 1; s = 0; t = 0; found = 0; v = 1; h = 0\n\
         do j = 1, m\ndo i = 1, n\n{a}(i, j) = mod(7 * i + 3 * j, 11)\n{b}(i, j) = mod(5 * i + j * j, 13)\nend do\nend do\n\
         {enter}{steps}{exit}\
         print '(7(i0, 1x))', {number}, digest(pack({a}, .true.)), digest(pack({b}, .true.)), digest(v), digest(h), int(total, 8)\n\
         {}end subroutine\n\
         integer(8) function digest(x)\n{ty}, intent(in) :: x(:)\ninteger :: i\ndigest = 0\n\
         do i = 1, size(x)\ndigest = mod(31 * digest + int(x(i), 8), 1000003_8)\nend do\nend function\nend module\n",
        all(Array::in_module),
        all(Array::declarations),
        all(Array::set_up),
        all(Array::clean_up),
    );
    (format!("module routines{number}\nimplicit none\ncontains\n{routines}end module\n"), own)
}
