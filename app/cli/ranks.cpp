#include "app/cli/ranks.h"

#include <omp.h>

#include <climits>
#include <thread>

#include "kernels/core/error.h"
#include "kernels/core/gpu_choice.h"
#include "sim/base/text.h"

#if DYNASCOPE_MPI
#include <mpi.h>
#include <algorithm>
#endif

namespace dynascope {
namespace {

std::unique_ptr<Communicator> world;

bool was_launched_with_others() {
  const auto exceeds = [](const char* name, double least) {
    return std::getenv(name) != nullptr && parse_number(std::getenv(name)).value_or(0) > least;
  };
  return exceeds("OMPI_COMM_WORLD_SIZE", 1) || exceeds("PMI_SIZE", 1) ||
         (exceeds("PMIX_RANK", -1) && exceeds("SLURM_STEP_NUM_TASKS", 1));
}

#if DYNASCOPE_MPI

// MPI's own failures end the job.
class MpiCommunicator : public Communicator {
 public:
  MpiCommunicator() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void gather(const void* own, void* all, std::size_t bytes) override {
    MPI_Allgather(own, counted(bytes), MPI_BYTE, all, counted(bytes), MPI_BYTE, MPI_COMM_WORLD);
  }
  void combine(void* bytes, std::size_t count) override {
    MPI_Allreduce(MPI_IN_PLACE, bytes, counted(count), MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  }

  void start(std::span<const Message> sent, std::span<const Message> received) override {
    for (const Message& each : received)
      MPI_Irecv(each.bytes.data(), counted(each.bytes.size()), MPI_BYTE, each.rank, each.tag, MPI_COMM_WORLD,
                &requests_.emplace_back());
    for (const Message& each : sent)
      MPI_Isend(each.bytes.data(), counted(each.bytes.size()), MPI_BYTE, each.rank, each.tag, MPI_COMM_WORLD,
                &requests_.emplace_back());
  }

  void finish() override {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

 private:
  static int counted(std::size_t bytes) {
    if (bytes > INT_MAX) throw ResourceError("a message between ranks is over 2 GB. Lower the resolution");
    return static_cast<int>(bytes);
  }

  int rank_ = 0;
  int size_ = 1;
  std::vector<MPI_Request> requests_;
};

void share_this_machine() {
  MPI_Comm neighbours = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
  int place = 0;
  int count = 1;
  MPI_Comm_rank(neighbours, &place);
  MPI_Comm_size(neighbours, &count);
  MPI_Comm_free(&neighbours);
  take_gpu_in_turn(place);
  if (std::getenv("OMP_NUM_THREADS") == nullptr)
    omp_set_num_threads(
        std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / count, 1, omp_get_max_threads()));
}

#endif

}  // namespace

Communicator* ranks() { return world.get(); }

Communicator* join_ranks() {
  if (!was_launched_with_others()) return nullptr;
#if DYNASCOPE_MPI
  world = std::make_unique<MpiCommunicator>();
  share_this_machine();
  return ranks();
#else
  throw InputError("this build has no MPI. Install libopenmpi-dev, and build again");
#endif
}

void leave_ranks([[maybe_unused]] int status, [[maybe_unused]] bool alone) {
#if DYNASCOPE_MPI
  if (world) alone ? MPI_Abort(MPI_COMM_WORLD, status) : MPI_Finalize();
#endif
}

}  // namespace dynascope
