#include "tests/support/process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"

namespace contend::test {
namespace {

std::string path_of(const FileDescriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

std::string contents(const FileDescriptor& file) { return read_text_file(path_of(file), 1 << 30); }

FileDescriptor memory_file(const std::string& text = {}) {
  FileDescriptor file(memfd_create("stream", MFD_CLOEXEC));
  if (!file || pwrite(file.get(), text.data(), text.size(), 0) < 0) throw Error::system("memfd");
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

[[noreturn]] void become(Words command, RunOptions options) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  for (std::string& setting : options.environment) putenv(setting.data());
  // Opened first, because another user may not be able to reach the build folder.
  const int program = options.user ? open(argv[0], O_RDONLY | O_CLOEXEC) : -1;
  if (!options.folder.empty() && chdir(options.folder.c_str()) != 0) _exit(120);
  if (const auto id = options.user) {
    if (setgroups(0, nullptr) != 0 || setgid(*id) != 0 || setuid(*id) != 0) _exit(121);
  }
  if (options.before_exec != nullptr) options.before_exec();
  if (program >= 0) fexecve(program, argv.data(), environ);
  execvp(argv[0], argv.data());
  _exit(122);
}

}  // namespace

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "contend-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr || chmod(path_.c_str(), 01777) != 0) {
    throw Error::system("cannot make " + path_);
  }
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(const std::string& name, const std::string& text) const {
  const std::string path = *this / name;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  write_file(path, text);
  return *this / name;
}

void write_file(const std::string& path, const std::string& bytes) {
  if (!(std::ofstream(path) << bytes << std::flush)) throw Error::system("cannot write " + path);
}

Process::Process(const Words& command, const RunOptions& options)
    : out_(memory_file()), err_(memory_file()) {
  const FileDescriptor in = memory_file(options.input);
  pid_ = fork();
  if (pid_ < 0) throw Error::system("cannot fork");
  if (pid_ > 0) return;
  dup2(in.get(), STDIN_FILENO);
  dup2(out_.get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  become(command, options);
}

Process::~Process() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::await_output(const std::string& text) const {
  for (int tries = 0; tries < 3000; ++tries) {
    if ((contents(out_) + contents(err_)).find(text) != std::string::npos) return true;
    usleep(10'000);
  }
  return false;
}

Finished Process::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents(out_),
          contents(err_)};
}

Finished run(const Words& command, const RunOptions& options) {
  return Process(command, options).wait();
}

Finished run_contend(Words arguments, const RunOptions& options) {
  arguments.insert(arguments.begin(), contend_binary());
  return run(arguments, options);
}

std::string contend_binary() { return CONTEND_BINARY; }

std::string source_path(const std::string& relative) { return CONTEND_SOURCE_DIR "/" + relative; }

std::string compile(const TempDir& folder, const std::string& source, Words compiler_and_flags) {
  std::string program = folder / std::filesystem::path(source).stem();
  compiler_and_flags.insert(compiler_and_flags.end(), {source, "-o", program});
  const Finished compiler = run(compiler_and_flags);
  if (compiler.status != 0) throw Error("cannot compile " + source, compiler.err, "");
  return program;
}

}  // namespace contend::test
