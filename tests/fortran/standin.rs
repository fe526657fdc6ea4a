//! The stand-in for NVIDIA's driver: what it computes, and what it refuses.

use std::collections::BTreeSet;
use std::fmt::Write;

use accolade_test_support::Trial;

use crate::project::Project;

const LIBCLC: &str = "/usr/lib/clc/nvptx64--.bc";
const HEADER: &str = ".version 7.8\n.target sm_70\n.address_size 64\n";
const FOR_GPU: &str = "flang-22 -fc1 -triple nvptx64-nvidia-cuda -target-cpu sm_70 -target-feature +ptx78 -O2 -S";

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        standin_instructions_give_the_documented_values,
        standin_threads_work_together,
        standin_has_a_stack_a_heap_and_printing,
        standin_reports_faults_late_and_for_good,
        standin_refuses_what_it_does_not_understand,
        standin_exposes_races,
        standin_counts_sectors,
        standin_agrees_with_the_host_on_compiled_fortran,
    ];
    trials.push(crate::trial(&[LIBCLC], "standin_agrees_with_libm_through_libclc", agrees_with_libm));
    trials
}

/// A kernel with registers to spare. `%out` is the buffer, `%own` the thread's word in it, and `%host` a host address.
fn kernel(body: &str) -> String {
    format!(
        ".visible .entry test(.param .u64 buffer, .param .u64 host) {{
.reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>, %thread; .reg .b64 %d<8>, %out, %own, %host;
ld.param.u64 %out, [buffer]; ld.param.u64 %host, [host]; mov.u32 %thread, %tid.x; mad.wide.u32 %own, %thread, 4, %out;
{body}
}}\n"
    )
}

struct Bench(Project);

impl Bench {
    fn new(files: &[(&str, &str)]) -> Bench {
        let project = Project::new(&[files, &[("launch.c", include_str!("standin/launch.c"))]].concat());
        project.exits(0, "cc launch.c -o launch");
        Bench(project)
    }

    /// What `command` prints, when `test.ptx` has these declarations and a kernel with this body.
    #[track_caller]
    fn run(&self, status: i32, declarations: &str, body: &str, command: &str) -> String {
        let script = format!("cat >test.ptx <<'END'\n{HEADER}{declarations}\n{}END\n{command}", kernel(body));
        self.0.exits(status, &script).trim().to_owned()
    }
}

fn standin_instructions_give_the_documented_values() {
    // `%r0` or `%d0` is the result.
    let cases: &[(&str, u64)] = &[
        ("mul.hi.s64 %d0, -3, 0x7000000000000000", -2_i64 as u64),
        ("mul.hi.u64 %d0, -1, -1", -2_i64 as u64),
        ("mul.wide.s32 %d0, -2, 3", -6_i64 as u64),
        ("div.s32 %r0, -7, 2", 0xFFFF_FFFD),
        ("rem.u32 %r0, -7, 10", 9),
        ("shr.s32 %r0, -8, 40", 0xFFFF_FFFF),
        ("shl.b32 %r0, 1, 32", 0),
        ("shf.r.wrap.b32 %r0, 0x10, 0xF, 36", 0xF000_0001),
        ("bfe.s32 %r0, 0xF00, 8, 4", 0xFFFF_FFFF),
        ("bfi.b32 %r0, 0xAB, 0xFFFF, 4, 4", 0xFFBF),
        ("bfind.s32 %r0, -256", 7),
        ("prmt.b32 %r0, 0x44332211, 0x88776655, 0xF150", 0xFF22_6611),
        ("add.cc.u32 %r1, -1, 2; addc.u32 %r0, %r1, 5", 7),
        ("sub.cc.u64 %d1, 1, 2; subc.u64 %d0, 9, 1", 7),
        ("mad.lo.cc.u32 %r1, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0", 0xFFFF_FFFF),
        ("mov.b64 {%r1, %r2}, 0x100000002; mov.b64 %d0, {%r2, %r1}", 0x2_0000_0001),
        ("mov.b16 %h0, 0x180; cvt.s32.s8 %r0, %h0", 0xFFFF_FF80),
        ("cvt.sat.u8.s32 %r0, 300", 255),
        ("cvt.rni.s32.f32 %r0, 0f40200000", 2),
        ("cvt.rzi.u32.f64 %r0, -1.5", 0),
        ("cvt.rmi.s32.f64 %r0, 0d4700000000000000", 0x7FFF_FFFF),
        ("cvt.rn.f32.u64 %r0, 0x8000008000000001", 0x5F00_0001),
        ("cvt.rz.f32.s32 %r0, 0x7FFFFFFF", 0x4EFF_FFFF),
        ("cvt.rp.f32.f64 %r0, 0d0000000000000001", 1),
        ("add.rz.f32 %r0, 0f3F800000, 0f80000001", 0x3F7F_FFFF),
        ("add.rm.f64 %d0, 1.0, -1.0", 1 << 63),
        ("mul.rz.f64 %d0, 0d7FE0000000000000, 4.0", f64::MAX.to_bits()),
        ("div.rp.f64 %d0, 1.0, 3.0", 0x3FD5_5555_5555_5556),
        ("sqrt.rm.f64 %d0, 2.0", 0x3FF6_A09E_667F_3BCC),
        ("fma.rn.f32 %r0, 0f3F800001, 0f3F800001, 0fBF800002", 0x2880_0000),
        ("add.ftz.f32 %r0, 0f00000001, 0f00000001", 0),
        ("max.f32 %r0, 0f7FC00000, 0fBF800000", 0xBF80_0000),
        ("min.f64 %d0, 0d0000000000000000, 0d8000000000000000", 1 << 63),
        ("copysign.f32 %r0, 0f80000000, 0f40000000", 0xC000_0000),
        (
            "setp.ltu.f32 %p0, 0f7FC00000, 0f00000000; setp.ne.f32 %p1, 0f7FC00000, 0f00000000; @%p0 mov.b32 %r0, 1; @%p1 mov.b32 %r0, 2",
            1,
        ),
        ("ld.global.s8 %r0, [bytes+1]", 0xFFFF_FFFE),
        ("ld.global.u64 %d1, [table]; ld.u8 %r0, [%d1]", 3),
    ];
    let (mut body, mut expected) = (String::new(), String::new());
    for (index, (code, value)) in cases.iter().enumerate() {
        let store = if code.contains("%d0") { "b64 [%out+OFFSET], %d0" } else { "b32 [%out+OFFSET], %r0" };
        writeln!(body, "{code}; st.{};", store.replace("OFFSET", &(8 * index).to_string())).unwrap();
        write!(expected, "{:x} {:x} ", *value as u32, value >> 32).unwrap();
    }
    let globals = ".global .b8 bytes[4] = {1, 254, 3}; .global .u64 table[1] = {generic(bytes)+2};";
    assert_eq!(
        Bench::new(&[]).run(0, globals, &body, &format!("./launch test.ptx 1 1 {}", 2 * cases.len())),
        expected.trim()
    );
}

fn standin_threads_work_together() {
    // The sum of 0 to 95 in each of three blocks, by shuffles, dynamic shared memory and an atomic.
    let sum = "mov.b32 %r0, %thread; mov.b32 %r1, 16;
        again: shfl.sync.down.b32 %r2, %r0, %r1, 31, -1; add.s32 %r0, %r0, %r2; shr.u32 %r1, %r1, 1;
        setp.ne.s32 %p0, %r1, 0; @%p0 bra again;
        mov.u32 %r3, %laneid; setp.eq.s32 %p0, %r3, 0; shr.u32 %r4, %thread, 5; mov.b64 %d0, parts; mad.wide.u32 %d0, %r4, 4, %d0;
        @%p0 st.shared.b32 [%d0], %r0;
        bar.red.popc.u32 %r7, 0, %p0; st.b32 [%out+4], %r7;
        setp.lt.u32 %p1, %thread, 3; vote.sync.ballot.b32 %r6, %p1, -1; @!%p1 ret;
        st.b32 [%out+8], %r6; cvta.shared.u64 %d0, parts; mad.wide.u32 %d0, %thread, 4, %d0; ld.b32 %r0, [%d0];
        red.global.add.u32 [%out], %r0;";
    // A lock that the lanes of one warp take in turn.
    let lock = "spin: atom.cas.b32 %r0, [%out], 0, 1; setp.ne.s32 %p0, %r0, 0; @%p0 bra spin;
        ld.volatile.b32 %r1, [%out+4]; add.s32 %r1, %r1, 1; st.volatile.b32 [%out+4], %r1; atom.exch.b32 %r0, [%out], 0;";
    let bench = Bench::new(&[]);
    for seed in 0..8 {
        let launch = format!("STANDIN_RACES=1 STANDIN_SEED={seed} timeout 20 ./launch test.ptx 3 96 3");
        assert_eq!(bench.run(0, ".extern .shared .align 4 .b8 parts[];", sum, &launch), format!("{:x} 3 7", 3 * 4560));
        assert_eq!(bench.run(0, "", lock, &launch), format!("0 {:x} 0", 3 * 96));
    }
}

const DRIVER_FUNCTIONS: &str = ".extern .func (.param .b64 block) malloc(.param .b64 len);
.extern .func free(.param .b64 block);
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 arguments);";

fn malloc(len: u32) -> String {
    format!(
        "{{ .param .b64 a; .param .b64 r; st.param.b64 [a], {len}; call (r), malloc, (a); ld.param.b64 %d0, [r]; }}"
    )
}

fn standin_has_a_stack_a_heap_and_printing() {
    let format = b"%d|%5.2f|%lld|%%\n\0".map(|byte| byte.to_string()).join(", ");
    let body = format!(
        "mov.b32 %r0, 0;
        again: stacksave.u64 %d7; alloca.u64 %d1, 1000, 8; st.local.b32 [%d1+996], 1; stackrestore.u64 %d7;
        add.s32 %r0, %r0, 1; setp.lt.s32 %p0, %r0, 10; @%p0 bra again;
        {} setp.eq.b64 %p0, %d0, 0; @%p0 st.b32 [%out], 1;
        {} st.b32 [%d0], -4; st.f64 [%d0+8], 2.5; st.b64 [%d0+16], 0x100000000; cvta.const.u64 %d1, format;
        {{ .param .b64 f; .param .b64 a; .param .b32 r; st.param.b64 [f], %d1; st.param.b64 [a], %d0; call (r), vprintf, (f, a); }}",
        malloc(9 << 20),
        malloc(24)
    );
    let declarations = format!("{DRIVER_FUNCTIONS} .const .b8 format[18] = {{{format}}};");
    assert_eq!(Bench::new(&[]).run(0, &declarations, &body, "./launch test.ptx 1 1 1"), "-4| 2.50|4294967296|%\n1");
}

fn standin_reports_faults_late_and_for_good() {
    let freed = malloc(8) + "{ .param .b64 a; st.param.b64 [a], %d0; call free, (a); } ld.b32 %r0, [%d0];";
    let cases = [
        (".loc 1 12 3\nld.b32 %r0, [%host];", 700, "a.f90:12:3"),
        ("ld.global.b32 %r0, [%host];", 700, "an address of the host"),
        ("st.b32 [%own+4], 1;", 700, "at offset 256 overrun an allocation of 256 bytes"),
        ("cvt.u64.u32 %d0, %thread; add.s64 %d0, %d0, %out; ld.b32 %r0, [%d0];", 716, "not aligned"),
        (".local .b32 a; ld.local.b32 %r0, [a+400];", 700, "local memory"),
        ("ld.b32 %r0, [%out+-4];", 700, "at offset -4"),
        (&freed, 700, "freed"),
        ("ld.b64 %d0, [%out+4];", 716, "not aligned"),
        (".shared .b32 a[2]; .shared .b32 b; st.shared.b32 [a+8], 1;", 700, "a shared variable"),
        (".shared .b32 a; cvta.shared.u64 %d0, a; st.global.b32 [%d0], 1;", 717, "taken for global"),
        ("alloca.u64 %d0, 2000;", 714, "the stack needs"),
        ("call endless;", 714, "the stack needs"),
        ("ld.global.nc.b32 %r0, [%own]; st.global.b32 [%own], 1;", 719, "ld.global.nc"),
        ("setp.eq.s32 %p0, %thread, 5; @%p0 ret; bar.sync 0;", 719, "only 63 of 64"),
        ("setp.lt.s32 %p0, %thread, 32; @%p0 bar.sync 0; @!%p0 bar.sync 0;", 719, "other threads wait"),
        ("setp.eq.s32 %p0, %thread, 5; @%p0 bar.warp.sync -1; bar.sync 0;", 719, "never reach"),
        ("trap;", 719, ""),
    ];
    let (bench, declarations) =
        (Bench::new(&[]), format!("{DRIVER_FUNCTIONS} .func endless() {{ call endless; }}\n.file 1 \"a.f90\""));
    let declarations = declarations.replace(".func endless() {", ".func endless(); .func endless() {");
    for (body, code, reason) in cases {
        let text = bench.run(1, &declarations, body, "./launch test.ptx 1 64 64");
        assert!(text.contains(reason) && text.ends_with(&format!("error {code}, then {code}")), "{body}\n{text}");
    }
    bench.run(128 + 11, "", "", "TOUCH=1 ./launch test.ptx 1 1 1 || exit $?");
}

fn standin_refuses_what_it_does_not_understand() {
    let bench = Bench::new(&[]);
    for (declarations, body, complaint) in [
        ("", "frob.b32 %r0, %r1;", "line 8: error: `frob.b32`"),
        ("", "add.odd.s32 %r0, %r1, 1;", "`.odd` is not known"),
        ("", "add.s64 %d0, %r1, 1;", "`%r1` has the wrong type"),
        ("", "mov.b32 %r8, 1;", "`%r8` is not declared"),
        ("", "bra nowhere;", "`nowhere` is not defined"),
        (".extern .func missing();", "call missing;", "unresolved extern function `missing`"),
        (".extern .global .b32 missing;", "ld.global.b32 %r0, [missing];", "unresolved extern variable `missing`"),
        ("", ".shared .b8 large[49152]; st.shared.b8 [large], 1;", "too much shared memory"),
    ] {
        let text = bench.run(1, declarations, body, "./launch test.ptx 1 1 1");
        assert!(text.contains(complaint), "{text}");
    }
}

fn standin_exposes_races() {
    let bench = Bench::new(&[]);
    let body = |barrier| {
        format!(
            ".shared .b32 flag; setp.eq.s32 %p0, %thread, 0; @%p0 st.shared.b32 [flag], 1; {barrier}
            ld.shared.b32 %r0, [flag]; red.and.b32 [%out], 0; red.add.u32 [%out+4], %r0;"
        )
    };
    let outcomes = |barrier| {
        let launches = "for seed in $(seq 24); do STANDIN_SEED=$seed ./launch test.ptx 1 32 2; echo; done";
        bench.run(0, "", &body(barrier), launches).lines().map(|line| line.trim().to_owned()).collect::<BTreeSet<_>>()
    };
    assert_eq!(outcomes("bar.sync 0;"), ["0 20".to_owned()].into());
    assert!(outcomes("").len() > 1);
    assert!(bench.run(1, "", &body(""), "STANDIN_RACES=1 ./launch test.ptx 1 32 2").contains("races in shared memory"));
    let count = "ld.b32 %r0, [%out]; add.s32 %r0, %r0, 1; st.b32 [%out], %r0;";
    assert!(bench.run(1, "", count, "STANDIN_RACES=1 ./launch test.ptx 2 1 1").contains("races in global memory"));
}

fn standin_counts_sectors() {
    let (bench, launch) = (Bench::new(&[]), "STANDIN_COUNTS=1 ./launch test.ptx 1 32 256");
    assert!(bench.run(0, "", "st.b32 [%own], 1;", launch).contains("128 bytes, 4 sectors"));
    assert!(
        bench
            .run(0, "", "mad.wide.u32 %d0, %thread, 32, %out; st.b32 [%d0], 1;", launch)
            .contains("128 bytes, 32 sectors")
    );
}

/// The 16 words that `subject` gives for each seed below 70: on the stand-in, and then on the host.
fn on_both(device: &str, host: &str, options: &str) -> [Vec<u32>; 2] {
    let call = "mad.wide.u32 %d0, %thread, 64, %out;
        { .param .b32 a; .param .b64 b; st.param.b32 [a], %thread; st.param.b64 [b], %d0; call subject, (a, b); }";
    let main = "interface\nsubroutine subject(seed, out) bind(c)\ninteger, value :: seed\ninteger :: out(16)\nend\nend interface
        integer :: out(16, 0:69) = 0\ndo i = 0, 69\ncall subject(i, out(:, i))\nend do\nprint '(*(z0, 1x))', out\nend\n";
    let Bench(project) =
        Bench::new(&[("device.f90", device), ("host.f90", host), ("main.f90", main), ("entry", &kernel(call))]);
    let on_device = format!(
        "{FOR_GPU} {options} device.f90 -o test.ptx 2>log || cat log; cat entry >>test.ptx; ./launch test.ptx 1 70 1120"
    );
    [on_device.as_str(), "flang-22 -O1 host.f90 main.f90; ./a.out"].map(|script| {
        let text = project.exits(0, script);
        text.split_whitespace().map(|word| u32::from_str_radix(word, 16).expect(&text)).collect()
    })
}

fn standin_agrees_with_the_host_on_compiled_fortran() {
    let source = include_str!("standin/subject.f90");
    let [device, host] = on_both(source, source, "");
    assert_eq!(device, host);
}

fn agrees_with_libm() {
    let functions = ["sin", "tan", "exp", "log", "atan", "erf", "tanh", "asinh"];
    let source = |symbol: fn(&str) -> String| {
        let mut text =
            "subroutine subject(seed, out) bind(c)\ninteger, value :: seed\nreal(8) :: out(8)\ninterface\n".to_owned();
        for name in functions {
            writeln!(text, "real(8) function f{name}(x) bind(c, name='{}')\nreal(8), value :: x\nend", symbol(name))
                .unwrap();
        }
        text += "end interface\n";
        for (index, name) in (1..).zip(functions) {
            writeln!(text, "out({index}) = f{name}((seed + 1)**{} / 97d0)", if index < 3 { 4 } else { 2 }).unwrap();
        }
        text + "end\n"
    };
    let (device, host) = (source(|name| format!("_Z{}{name}d", name.len())), source(str::to_owned));
    let [device, host] = on_both(&device, &host, &format!("-mlink-builtin-bitcode {LIBCLC}"));
    let bits = |words: &[u32]| u64::from(words[1]) << 32 | u64::from(words[0]);
    let ulps = device.chunks(2).zip(host.chunks(2)).map(|(device, host)| bits(device).abs_diff(bits(host)));
    assert!(device.len() == host.len() && ulps.clone().all(|ulps| ulps <= 4), "{:?}", ulps.collect::<Vec<_>>());
}
