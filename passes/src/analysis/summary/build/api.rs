//! Calls of the OpenACC runtime API, which become the directives that they stand for.

use accolade_ir_core::{Op, ValueId};

use super::Summarizer;
use crate::analysis::summary::{
    Action, Argument, DataAction, Directive, Effect, Event, Expr, ExprId, Fill, Operator, Path, PathId, Queue,
    Subscript, Waits, Written,
};

/// The data routines of the API, by the names that the `openacc` module gives them.
const DATA_ROUTINES: [(&str, &str, Action); 11] = [
    ("copyin", "acc_copyin", Action::Enter { fill: Fill::Copy, is_structured: false }),
    ("create", "acc_create", Action::Enter { fill: Fill::Nothing, is_structured: false }),
    ("copyout_finalize", "acc_copyout_finalize", Action::Exit { copies_out: true, finalize: true }),
    ("copyout", "acc_copyout", Action::Exit { copies_out: true, finalize: false }),
    ("delete_finalize", "acc_delete_finalize", Action::Exit { copies_out: false, finalize: true }),
    ("delete", "acc_delete", Action::Exit { copies_out: false, finalize: false }),
    ("update_device", "acc_update_device", Action::Update { to_host: false, if_present: false }),
    ("update_self", "acc_update_self", Action::Update { to_host: true, if_present: false }),
    ("attach", "acc_attach", Action::Attach { is_structured: false }),
    ("detach_finalize", "acc_detach_finalize", Action::Detach),
    ("detach", "acc_detach", Action::Detach),
];

impl<'a> Summarizer<'a> {
    /// An integer argument, passed by value or by address.
    fn integer_argument(&mut self, value: ValueId) -> ExprId {
        match self.argument(value) {
            Argument::Value(value) | Argument::Constant(Some(value)) => value,
            Argument::Memory(path) => self.add_expr(Expr::Load(path)),
            _ => self.add_expr(Expr::Unknown),
        }
    }

    /// Returns `None` if `name` is no routine of the API.
    pub(super) fn call_api(&mut self, op: Op<'a>, name: &str, arguments: &[ValueId]) -> Option<()> {
        let routine = name.strip_prefix("accolade_").or_else(|| name.strip_prefix("acc_"))?;
        let routine = &*routine.replace("_untyped", "");
        if let Some(&(_, keyword, action)) = DATA_ROUTINES.iter().find(|(stem, ..)| {
            let suffix = routine.strip_prefix(stem).map(|suffix| suffix.trim_end_matches(['4', '8']));
            matches!(suffix, Some("" | "_async"))
        }) {
            return self.call_data_routine(op, keyword, action, routine.contains("_async"), arguments);
        }
        let mut integer = |index: usize| Some(self.integer_argument(*arguments.get(index)?));
        let (waits, queue) = match routine.trim_end_matches("_device") {
            "wait" | "async_wait" | "async_test" => (Waits::Queues([integer(0)?].into()), Queue::Synchronous),
            "wait_async" | "wait_device_async" => (Waits::Queues([integer(0)?].into()), Queue::Numbered(integer(1)?)),
            "wait_all" | "async_wait_all" | "async_test_all" | "wait_any" => (Waits::All, Queue::Synchronous),
            "wait_all_async" | "wait_all_device_async" => (Waits::All, Queue::Numbered(integer(0)?)),
            _ => return self.call_other_api(op, routine, arguments),
        };
        self.events.push(Event::Directive(Directive { spot: None, waits, queue, clauses: Vec::new() }));
        Some(())
    }

    fn call_other_api(&mut self, op: Op<'a>, routine: &str, arguments: &[ValueId]) -> Option<()> {
        match routine.trim_end_matches(['4', '8']) {
            "is_present" => {
                let is_mapped = self.api_data(arguments).map_or(Expr::Unknown, Expr::IsMapped);
                let (is_mapped, result) = (self.add_expr(is_mapped), self.hold(*op.results().first()?));
                self.write_path(op, result, Written::Scalar(is_mapped));
            }
            "set_default_async" => {
                let queue = self.integer_argument(*arguments.first()?);
                self.emit(Effect::SetDefaultQueue(queue));
            }
            "set_device_num" | "set_device_type" | "shutdown" | "shutdown_device" => {
                let spot = self.spot(op);
                self.emit(Effect::SwitchDevice(spot));
            }
            // The rest take no data, or work on it through addresses: they are calls of a library.
            _ => return None,
        }
        Some(())
    }

    fn call_data_routine(
        &mut self,
        op: Op<'a>,
        keyword: &'static str,
        action: Action,
        is_async: bool,
        arguments: &[ValueId],
    ) -> Option<()> {
        let (arguments, queue) = match arguments.split_last()? {
            (&queue, rest) if is_async => (rest, Queue::Numbered(self.integer_argument(queue))),
            _ => (arguments, Queue::Synchronous),
        };
        let data = *arguments.first()?;
        let Some(path) = self.api_data(arguments) else {
            self.escape(op, data);
            return Some(());
        };
        let (text, element_bytes) = (self.procedure.spell(path), self.element_bytes(self.actual_type(data)));
        let (path, spot) = (Some(path), self.spot(op));
        let clause = DataAction { action, path, keyword, text, implicit: None, element_bytes, spot, opened_at: None };
        self.events.push(Event::Directive(Directive { spot: None, waits: Waits::None, queue, clauses: vec![clause] }));
        Some(())
    }

    /// The memory that a variable, and perhaps a length in bytes, stand for.
    fn api_data(&mut self, arguments: &[ValueId]) -> Option<PathId> {
        let (base, ty) = (self.data_path(*arguments.first()?)?, self.actual_type(arguments[0]));
        let Some(&bytes) = arguments.get(1) else { return Some(base) };
        let size = self.element_bytes(ty).filter(|_| self.rank(ty) == 1)?;
        let (bytes, size) = (self.integer_argument(bytes), self.add_expr(Expr::Constant(size.try_into().ok()?)));
        let (first, count) = (self.add_expr(Expr::Constant(0)), self.binary(Operator::Divide, bytes, size));
        let subscripts = [Subscript::Range(first, self.plus(count, -1))].into();
        Some(self.add_path(Path::Elements { base, subscripts }))
    }
}
