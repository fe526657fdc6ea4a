// RUN:
// REFERENCE: mlir-opt-22
module attributes {omp.requires = #omp<clause_requires reverse_offload|unified_address>, omp.version = #omp.version<version = 52>} {
omp.critical.declare @quiet
omp.critical.declare @busy hint(contended, speculative)
omp.private {type = private} @own : i32
omp.private {type = firstprivate} @seeded : i32 init {
^bb0(%mold: !llvm.ptr, %new: !llvm.ptr):
  omp.yield(%new : !llvm.ptr)
} copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  omp.yield(%to : !llvm.ptr)
} dealloc {
^bb0(%old: !llvm.ptr):
  omp.yield
}
omp.declare_reduction @sum : i32 init {
^bb0(%mold: i32):
  omp.yield(%mold : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.declare_mapper @whole : i32 {
^bb0(%v: !llvm.ptr):
  %0 = omp.map.info var_ptr(%v : !llvm.ptr, i32) map_clauses(to, from) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%0 : !llvm.ptr)
}
func.func private @copy(!llvm.ptr, !llvm.ptr)
func.func @threads(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32, %c: i1) {
  omp.parallel proc_bind(spread) num_threads(%n : i32) if(%c) allocate(%n : i32 -> %p : !llvm.ptr) private(@own %p -> %a, @seeded %q -> %b : !llvm.ptr, !llvm.ptr) private_barrier reduction(mod: task, @sum %p -> %s : !llvm.ptr) {
    omp.wsloop schedule(guided = %n : i32, nonmonotonic, simd) nowait ordered(1) order(unconstrained:concurrent) {
      omp.loop_nest (%i, %j) : i32 = (%n, %n) to (%n, %n) step (%n, %n) collapse(2) tiles(2, 3) {
        omp.ordered depend_type(dependsink) depend_vec(%i : i32) {doacross_num_loops = 1}
        omp.yield
      }
    }
    omp.wsloop schedule(static) {
      omp.simd aligned(%p : !llvm.ptr -> 32, %q : !llvm.ptr -> 8) linear(%p = %n : !llvm.ptr) nontemporal(%q : !llvm.ptr) order(concurrent) simdlen(2) {
        omp.loop_nest (%i) : i32 = (%n) to (%n) inclusive step (%n) {
          omp.yield
        }
      } {linear_var_types = [i32], omp.composite}
    } {omp.composite}
    omp.single copyprivate(%p -> @copy : !llvm.ptr) {
      omp.task depend(taskdependin -> %p : !llvm.ptr) final(%c) untied in_reduction(byref @sum %p -> %r : !llvm.ptr) {
        omp.terminator
      }
      omp.taskloop grainsize(strict, %n : i32) {
        omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
          omp.yield
        }
      }
      omp.taskwait nowait
      omp.terminator
    }
    omp.critical(@busy) {
      omp.terminator
    }
    omp.sections nowait {
      omp.section {
        omp.cancellation_point cancellation_construct_type(sections)
        omp.terminator
      }
      omp.terminator
    }
    omp.cancel cancellation_construct_type(parallel) if(%c)
    omp.flush(%p : !llvm.ptr)
    omp.barrier
    omp.atomic.read %q = %p hint(none) memory_order(acquire) : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.capture hint(uncontended) {
      omp.atomic.update %p : !llvm.ptr {
      ^bb0(%old: i32):
        omp.yield(%n : i32)
      } {atomic_control = #omp.atomic_control<remote_memory = true>}
      omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    }
    omp.atomic.write %p = %n : !llvm.ptr, i32
    omp.terminator
  }
  return
}
func.func @devices(%p: !llvm.ptr, %n: i32, %k: index) {
  %b = omp.map.bounds upper_bound(%k : index) lower_bound(%k : index) {stride_in_bytes = true}
  %0 = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(close, to, always, implicit, present, ompx_hold) capture(ByCopy) bounds(%b) -> !llvm.ptr {name = "x"}
  %1 = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) mapper(@whole) members(%0, %0 : [0], [1, 2] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr {partial_map = true}
  %2 = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(storage) capture(This) -> !llvm.ptr
  %3 = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(close, tofrom, always, implicit, present, ompx_hold, storage, delete, return_param, private, literal, attach, attach_always, attach_none, attach_auto, ref_ptr, ref_ptee, ref_ptr_ptee, is_device_ptr) capture(VLAType) -> !llvm.ptr
  omp.target_data map_entries(%1 : !llvm.ptr) use_device_ptr(%2 -> %d : !llvm.ptr) {
    omp.terminator
  }
  omp.target_enter_data map_entries(%0 : !llvm.ptr) nowait
  omp.target device(%n : i32) map_entries(%1 -> %m : !llvm.ptr) private(@own %p -> %a [map_idx=0], @own %p -> %e : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  omp.teams num_teams(%n : i32 to %n : i32) {
    omp.terminator
  }
  %4 = omp.target_allocmem %n : i32, i64
  %5 = omp.target_allocmem %n : i32, vector<4xf32>, %k, %k {uniq_name = "u", note}
  %6 = omp.target_allocmem %n : i32, i8(%k, %n : index, i32), %k
  omp.target_freemem %n, %4 : i32, i64
  omp.allocate_dir (%p : !llvm.ptr) align(8)
  return
}
func.func @loops(%n: i32, %c: i1) {
  %outer = omp.new_cli
  %inner = omp.new_cli
  %g1 = omp.new_cli
  %g2 = omp.new_cli
  %t1 = omp.new_cli
  %t2 = omp.new_cli
  %unused = omp.new_cli
  omp.canonical_loop(%outer) %i : i32 in range(%n) {
    omp.canonical_loop(%inner) %j : i32 in range(%n) {
      omp.terminator
    }
    omp.terminator
  }
  omp.tile (%g1, %g2, %t1, %t2) <- (%outer, %inner) sizes(%n, %n : i32, i32)
  omp.unroll_heuristic(%t2)
  scf.if %c {
    omp.canonical_loop %i : i32 in range(%n) {
      omp.canonical_loop %j : i32 in range(%n) {
        omp.terminator
      }
      omp.canonical_loop %j : i32 in range(%n) {
        omp.terminator
      }
      omp.terminator
    }
  } else {
    omp.canonical_loop %i : i32 in range(%n) {
      %x = arith.addi %i, %i : i32
      scf.execute_region {
        scf.yield
      }
      omp.canonical_loop %j : i32 in range(%n) {
        omp.terminator
      }
      omp.terminator
    }
  }
  return
}
}
