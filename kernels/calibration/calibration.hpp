// Turns probe readings into a model of this machine.
//
// A host may move virtual CPUs between core clusters at any moment, which changes the time of a
// transfer several times over. So every reading carries the link that it was taken under, and a
// model describes one placement: the readings whose links are alike.
#pragma once

#include "kernels/calibration/cost_probes.hpp"

namespace contend::kernels {

bool same_placement(const sim::Link& one, const sim::Link& other);
// The median of the largest group of like links. `links` must not be empty.
sim::Link usual_link(const std::vector<sim::Link>& links);

// From the readings taken under that link, or from all if there are none. Every core is that far
// from every other. The link is empty with one CPU.
sim::MachineModel model_from(const std::vector<ProbeReadings>& readings, int cores,
                             const std::optional<sim::Link>& link);

// Measures every pair but the first, whose link the model already has. Core i is `cpus[i]`.
void measure_other_links(const std::vector<int>& cpus, sim::MachineModel& model);

// About 60 ms for two CPUs, and 1 ms more for each further pair.
sim::MachineModel calibrate(const std::vector<int>& cpus, int rounds = 11);
// All but the wake-up costs, on two of the CPUs that this process may use, in about 10 ms. Empty
// with one CPU, or if the two probe threads have not run together after some 60 ms.
std::optional<sim::MachineModel> brief_calibration();

}  // namespace contend::kernels
