#include "runtime/codelet.hpp"

#include "runtime/engine.hpp"
#include "runtime/gpu_clock.hpp"
#include "runtime/graph.hpp"
#include "runtime/shared_work.hpp"
#include "runtime/tile_handle.hpp"

namespace tessera::runtime {
namespace {

/// Every GPU's thread has its own.
thread_local GpuClock gpu_clock;

void execute(void**, void* argument) {
  Task& task = *static_cast<Task*>(argument);
  Graph& graph = task.graph();
  const Engine& engine = Engine::running();
  task.worker = starpu_worker_get_id();
  task.started = now();
  const Seat& seat = engine.seats()[task.worker];
  task.started_on_device =
      seat.on_gpu() ? gpu_clock.task_starts(task.started) : task.started + seconds_borrowed();
  set_idle(false);
  try {
    task.skipped = graph.is_doomed() || !task.is_needed() ||
                   (task.only_if_regular && std::atomic_ref(*task.verdict) != 0);
    if (task.skipped) return;
    std::vector<Bytes> views;
    views.reserve(task.operands.size());
    for (const Run& run : task.operands) views.push_back(locate(run, seat.gpu));
    if (seat.on_gpu())
      task.run(engine.gpus()[seat.gpu]->local_stream(), views);
    else
      task.run(cpu::Cores{graph.plan().crew.computing_cpus, task.info.priority.critical,
                          &task.breakdown},
               views);
  } catch (...) {
    graph.fail(std::current_exception());
  }
}

double expected_seconds(const Task& task, int gpu) {
  return Engine::running().models().device(gpu).seconds(task.work);
}

/// The device's time that a task has just used, of which its model may learn.
double measure(const Task& task) {
  const Engine& engine = Engine::running();
  const Seat& seat = engine.seats()[task.worker];
  const double ended = now();
  const double seconds = (seat.on_gpu() ? gpu_clock.task_ends(ended) : ended + seconds_borrowed()) -
                         task.started_on_device;
  // Products share a GPU fairly, unless emulation's short tasks are among them. Other tasks are
  // long chains of kernels, which wait for each other.
  const bool shares_fairly = task.info.role <= Role::custom && !task.graph().plan().emulates();
  const bool is_clean = !seat.on_gpu() || shares_fairly || seconds > 0.95 * (ended - task.started);
  if (is_clean && !task.skipped && !task.graph().is_doomed())
    engine.models().device(seat.gpu).record(task.work, seconds);
  return seconds;
}

/// A simulated task has not been executed, but has taken what its model says.
double reconstruct(Task& task) {
  task.worker = starpu_worker_get_id();
  const double seconds = expected_seconds(task, Engine::running().seats()[task.worker].gpu);
  task.started = now() - seconds;
  return seconds;
}

/// Before the tasks that follow this one can start.
void pass_on_info(void* argument) {
  Task& task = *static_cast<Task*>(argument);
  const Engine& engine = Engine::running();
  const Seat& seat = engine.seats()[starpu_worker_get_id()];
  const Index found =
      seat.on_gpu() ? engine.gpus()[seat.gpu]->take_info(seat.rank) : task.breakdown;
  if (task.info.finding) {
    *task.info.finding = found;
    return;
  }
  const std::atomic_ref verdict(*task.verdict);
  for (Index known = verdict; found != 0 && (known == 0 || found < known) &&
                              !verdict.compare_exchange_weak(known, found);) {
  }
}

void retire(void* argument) {
  const std::unique_ptr<Task> task(static_cast<Task*>(argument));
  const Engine& engine = Engine::running();
  if (const Seat& seat = engine.seats()[task->worker]; seat.on_gpu())
    task->graph().fail_if(engine.gpus()[seat.gpu]->fault);
  const double seconds = simulated ? reconstruct(*task) : measure(*task);
  if (task->is_needed()) task->graph().log().ran(*task, seconds);
  task->graph().release(task->operands);
}

starpu_data_access_mode mode_of(Access access) {
  if (access == Access::update) return STARPU_RW;
  return access == Access::read ? STARPU_R : STARPU_W;
}

template <class T>
T* array_for_starpu_to_free(int count) {
  return static_cast<T*>(std::malloc(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
}

}  // namespace

bool may_run(const Task& task, const Seat& seat) {
  const Plan& plan = task.graph().plan();
  if (!seat.on_gpu())
    return plan.opens_cpus_to(task.info.role) && seat.rank < plan.crew.computing_cpus;
  return task.may_use_gpus && (task.gpu == any_gpu || task.gpu == seat.gpu) &&
         (plan.has_one_stream || seat.is_express == task.info.priority.critical);
}

Codelet::Codelet(std::string name) : name(std::move(name)) {
  model.type = STARPU_PER_ARCH;
  model.symbol = this->name.c_str();
  model.arch_cost_function = [](starpu_task* task, starpu_perfmodel_arch* arch, unsigned) {
    const starpu_perfmodel_device& device = *arch->devices;
    const bool is_gpu = device.type == STARPU_CUDA_WORKER;
    if (!task_of(task).is_needed()) return 1.0;
    return 1e6 * expected_seconds(task_of(task), is_gpu
                                                     ? Engine::running().gpu_numbered(device.devid)
                                                     : Seat::host);
  };

  codelet.name = model.symbol;
  codelet.model = &model;
  codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  codelet.cpu_funcs[0] = execute;
  codelet.cuda_funcs[0] = execute;
  codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
  codelet.can_execute = [](unsigned worker, starpu_task* task, unsigned implementation) -> int {
    return implementation == 0 && may_run(task_of(task), Engine::running().seats()[worker]);
  };
}

void submit_to_starpu(std::unique_ptr<Task> task) {
  const TaskInfo& info = task->info;
  const Plan& plan = task->graph().plan();
  starpu_task* job = starpu_task_create();
  job->cl = &Engine::running().codelet(task->work.name).codelet;
  job->where =
      (plan.opens_cpus_to(info.role) ? STARPU_CPU : 0) | (task->may_use_gpus ? STARPU_CUDA : 0);
  job->priority = info.priority.rank;
  job->flops = info.flops();

  const auto tracked = [&](const Run& run) {
    const bool by_tile = !plan.tracks_slabs || run.slab().holds_pivots;
    return by_tile ? run.tiles : std::span(run.slab().tiles).first(1);
  };
  for (const Run& run : task->operands) job->nbuffers += static_cast<int>(tracked(run).size());
  job->dyn_handles = array_for_starpu_to_free<starpu_data_handle_t>(job->nbuffers);
  job->dyn_modes = array_for_starpu_to_free<starpu_data_access_mode>(job->nbuffers);
  int buffer = 0;
  for (const Run& run : task->operands)
    for (Tile& tile : tracked(run)) {
      job->dyn_handles[buffer] = handle_of(tile);
      job->dyn_modes[buffer++] = mode_of(run.access);
    }

  if (info.role == Role::panel || info.finding) {
    job->epilogue_callback_func = pass_on_info;
    job->epilogue_callback_arg = task.get();
  }
  job->callback_func = retire;
  job->callback_arg = job->cl_arg = task.release();
  if (starpu_task_submit(job) != 0) {
    // StarPU has kept nothing of it.
    Task& refused = task_of(job);
    refused.graph().release(refused.operands);
    throw std::logic_error("the plan leaves no worker for a task");
  }
}

}  // namespace tessera::runtime
