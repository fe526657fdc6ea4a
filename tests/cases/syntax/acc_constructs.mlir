// RUN:
// REFERENCE: fir-opt-22
acc.routine @plain func(@compute) seq
acc.routine @named func(@compute) implicit nohost bind("on_host" [#acc.device_type<host>], @other) gang(dim: 2)
acc.routine @varied func(@compute) vector([#acc.device_type<star>, #acc.device_type<host>]) gang([#acc.device_type<nvidia>], dim: 1 [#acc.device_type<multicore>]) attributes {note}
acc.global_ctor @first {
  acc.terminator
}
acc.global_dtor @last {
  acc.terminator
} attributes {note}

func.func private @marks() attributes {
  acc.declare = #acc.declare<implicit = true, dataClause = acc_create>,
  acc.declare_action = #acc.declare_action<postDealloc = @b, preAlloc = @a>,
  acc.routine_info = #acc.routine_info<[@plain, @named]>,
  acc.specialized_routine = #acc.specialized_routine<@plain, <gang_dim2>, "compute">,
  acc.var_name = #acc.var_name<"grid%u">,
  others = [#acc<construct acc_construct_wait>, #acc.recipe_kind<reduction_recipe>, #acc.par_level<worker>, #acc.declare_action<>]
}

func.func @compute(%x: !fir.ref<i32>, %n: i32, %i: index, %on: i1) {
  %device = acc.present varPtr(%x : !fir.ref<i32>) -> !fir.ref<i32>
  acc.parallel combined(loop) if(%on) self(%on) async dataOperands(%device : !fir.ref<i32>) vector_length(%n : i32)
      wait([#acc.device_type<host>], {devnum: %n : i32, %i : index} [#acc.device_type<nvidia>], {%n : i32})
      num_gangs({%n : i32, %i : index} [#acc.device_type<host>], {%n : i32}) num_workers(%n : i32 [#acc.device_type<host>], %i : index) {
    acc.loop combined(parallel) tile({%n : i32, %n : i32}) worker vector(%n : i32)
        gang([#acc.device_type<host>], {static=%n : i32, num=%i : index} [#acc.device_type<nvidia>])
        control(%j : i32, %k : index) = (%n, %i : i32, index) to (%n, %i : i32, index) step (%n, %i : i32, index) {
      acc.yield
    } attributes {collapse = [2], collapseDeviceType = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true, false>, independent = [#acc.device_type<none>]}
    %left = acc.loop gang {
      acc.yield %on : i1
    } (i1) attributes {auto_ = [#acc.device_type<none>], unstructured}
    acc.loop {
      fir.do_loop %j = %i to %i step %i {
      }
      acc.yield
    } attributes {seq = [#acc.device_type<none>]}
    acc.yield
  } attributes {defaultAttr = #acc<defaultvalue present>}
  acc.kernels wait async(%n : i32) {
  } attributes {selfAttr}
  acc.kernel_environment async dataOperands(%device : !fir.ref<i32>) {
  }
  acc.data wait({%n : i32}) dataOperands(%device : !fir.ref<i32>) if(%on) {
    %address = acc.use_device varPtr(%x : !fir.ref<i32>) -> !fir.ref<i32>
    acc.host_data dataOperands(%address : !fir.ref<i32>) if(%on) {
      acc.terminator
    } attributes {ifPresent}
    acc.terminator
  }
  acc.declare dataOperands(%device : !fir.ref<i32>) {
    acc.terminator
  }
  %token = acc.declare_enter dataOperands(%device : !fir.ref<i32>)
  acc.declare_exit dataOperands(%device : !fir.ref<i32>) token(%token)
  return
}

func.func @directives(%x: !fir.ref<i32>, %v: !fir.ref<i32>, %n: i32, %on: i1) {
  %new = acc.create varPtr(%x : !fir.ref<i32>) -> !fir.ref<i32> {structured = false}
  acc.enter_data dataOperands(%new : !fir.ref<i32>) wait async
  %old = acc.getdeviceptr varPtr(%x : !fir.ref<i32>) -> !fir.ref<i32> {structured = false}
  acc.update async(%n : i32) wait dataOperands(%old : !fir.ref<i32>) attributes {ifPresent}
  acc.exit_data if(%on) async(%n : i32) wait(%n, %n : i32, i32) wait_devnum(%n : i32) dataOperands(%old : !fir.ref<i32>) attributes {finalize}
  acc.wait
  acc.wait(%n : i32) if(%on) async wait_devnum(%n : i32)
  acc.init device_num(%n : i32) attributes {device_types = [#acc.device_type<radeon>]}
  acc.set if(%on) default_async(%n : i32) attributes {device_type = #acc.device_type<default>}
  acc.shutdown if(%on)
  acc.atomic.write if(%on) %x = %n : !fir.ref<i32>, i32
  acc.atomic.capture {
    acc.atomic.read %v = %x : !fir.ref<i32>, !fir.ref<i32>, i32
    acc.atomic.update %x : !fir.ref<i32> {
    ^bb0(%value: i32):
      acc.yield %value : i32
    }
  }
  return
}
