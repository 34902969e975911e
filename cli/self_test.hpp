// contend doctor --self-test: records false-sharing/packed and /padded under every sample source.
#pragma once

namespace contend::cli {

// Prints the results and returns the exit status. Call it before any thread is started.
int run_self_test(bool json);

}  // namespace contend::cli
