// Stands in for the kernel: each scene of play() takes a lock in one of the kernel's ways.
#define FUNCTION __attribute__((noipa))

struct mutex {
  long owner, waiters[3];
};
struct spinlock {
  int word;
};
struct wait_queue_head {
  struct spinlock lock;
  void* head[2];
};
typedef struct {
  long counter;
} file_ref_t;
struct inode {
  long i_size[9];
  struct mutex i_mutex;
};
struct file {
  long f_flags[8];
  struct inode* f_inode;
  void* private_data;
  union {
    file_ref_t f_ref;
    char f_bytes[8];
  };
};
struct fdtable {
  long max_fds[8];
  struct file** fd;
};
struct pipe_inode_info {
  long head[9];
  struct mutex mutex;
};
struct eventfd_ctx {
  long count[8];
  struct wait_queue_head wqh;
};
struct sock {
  long sk_flags[8];
};
struct unix_sock {
  struct sock sk;
  long peer;
  struct mutex iolock;
};

// The latest lock function that was called, and its return address.
void* calls[2];
#define NOTE(function) calls[0] = (void*)(function), calls[1] = __builtin_return_address(0)

FUNCTION void mutex_lock(struct mutex* lock) { NOTE(mutex_lock), lock->owner++; }
FUNCTION void spin_lock(struct spinlock* lock) { NOTE(spin_lock), lock->word++; }
FUNCTION void pipe_release(struct pipe_inode_info* pipe) { pipe->head[0]++; }
FUNCTION void eventfd_init(struct eventfd_ctx* context) { context->count[0] = 0; }
FUNCTION void unix_init(struct unix_sock* sock) { sock->peer = 0; }
FUNCTION void inode_lock(struct inode* inode) { mutex_lock(&inode->i_mutex); }

// Work after each call keeps it from being a tail call.
static volatile int done;
FUNCTION void file_write(struct file* file) { mutex_lock(&file->f_inode->i_mutex), done++; }
FUNCTION void tail_write(void* inode) { inode_lock(inode), done++; }
FUNCTION void table_write(struct fdtable* table, long fd) {
  mutex_lock(&table->fd[fd]->f_inode->i_mutex), done++;
}
FUNCTION void fifo_read(struct file* file) {
  struct pipe_inode_info* pipe = file->private_data;
  mutex_lock(&pipe->mutex), pipe_release(pipe), done++;
}
FUNCTION void eventfd_write(struct file* file) {
  spin_lock(&((struct eventfd_ctx*)file->private_data)->wqh.lock), done++;
}
FUNCTION void unix_recvmsg(struct sock* sock) {
  mutex_lock(&((struct unix_sock*)sock)->iolock), done++;
}
FUNCTION void odd_call(long address) { mutex_lock((struct mutex*)(address ^ 64)), done++; }
FUNCTION void fput(struct file* file) { __sync_fetch_and_sub(&file->f_ref.counter, 1); }

FUNCTION void play(int scene) {
  static struct inode inode;
  static struct pipe_inode_info pipe;
  static struct unix_sock sock;
  static struct file file = {.f_inode = &inode, .private_data = &pipe};
  static struct file* files[] = {&file};
  static struct fdtable table = {.fd = files};
  if (scene == 0) file_write(&file);
  if (scene == 1) tail_write(&inode);
  if (scene == 2) table_write(&table, 0);
  if (scene == 3) fifo_read(&file);
  if (scene == 4) eventfd_write(&file);
  if (scene == 5) unix_recvmsg(&sock.sk);
  if (scene == 6) odd_call((long)&inode.i_mutex ^ 64);
  done++;
}
