/* Each list is of words with a space on either side. A word that ends in `*` stands for all that start so. */
#include "ast/io_names.h"

#include <stdbool.h>
#include <string.h>

static const struct {
    const char *words;
    IoUse use;
} FAMILIES[] = {
    /* Opening and reading. */
    {" fopen freopen fdopen tmpfile open openat openat2 creat open_by_handle_at opendir fdopendir scandir scandirat "
     "glob"
     " ftw nftw fts_open mkstemp mkostemp mkstemps mkostemps mkdtemp shm_open sem_open mq_open dbm_open setmntent"
     " read readv pread preadv preadv2 scanf vscanf wscanf getchar getwchar gets getpass aio_* lio_listio io_uring_* ",
     {IO_ALWAYS, 0}},
    /* Changing files and folders. */
    {" remove rename renameat renameat2 unlink unlinkat rmdir mkdir mkdirat mkfifo mkfifoat mknod mknodat xmknod link"
     " linkat symlink symlinkat truncate ftruncate fallocate posix_fallocate chmod fchmod fchmodat lchmod chown fchown"
     " fchownat lchown utime utimes utimensat futimes futimens lutimes setxattr lsetxattr fsetxattr removexattr"
     " lremovexattr fremovexattr shm_unlink sem_unlink mq_unlink pwrite pwritev pwritev2 sendfile splice "
     "copy_file_range"
     " dup2 dup3 ioctl chdir chroot mount umount umount2 syslog vsyslog ",
     {IO_ALWAYS, 0}},
    /* Other processes, and code that cannot be known beforehand. */
    {" system popen fork vfork forkpty clone daemon execl execle execlp execv execve execveat execvp execvpe fexecve"
     " posix_spawn posix_spawnp wordexp kill killpg sigqueue ptrace shmget shmat msgget msgsnd semget reboot"
     " syscall dlopen dlmopen dlsym dlvsym ",
     {IO_ALWAYS, 0}},
    /* The network. */
    {" socket connect bind listen accept accept4 send sendto sendmsg sendmmsg recv recvfrom recvmsg recvmmsg "
     "getaddrinfo"
     " getnameinfo gethostbyname gethostbyname2 gethostbyaddr ",
     {IO_ALWAYS, 0}},
    /* How C++ and Fortran open files. */
    {" ZNSt13basic_filebuf* ZNSt14basic_ofstream* ZNSt14basic_ifstream* ZNSt13basic_fstream* ZNSt10filesystem*"
     " gfortran_st_open gfortran_system* gfortran_execute_command_line* gfortran_unlink* gfortran_rename* ",
     {IO_ALWAYS, 0}},

    {" fprintf vfprintf fwprintf vfwprintf fscanf vfscanf fwscanf fgetc getc fgetwc getwc fseek fseeko rewind fclose ",
     {IO_STREAM, 0}},
    {" fputs fputc putc fputws fputwc putwc ", {IO_STREAM, 1}},
    {" fgets fgetws getline ", {IO_STREAM, 2}},
    {" fwrite fread getdelim ", {IO_STREAM, 3}},
    {" write writev dprintf vdprintf close lseek ", {IO_DESCRIPTOR, 0}},
};

static bool has_word(const char *words, const char *name, size_t length)
{
    for (const char *word = words + 1; *word; word = strchr(word, ' ') + 1) {
        size_t own = strcspn(word, " *");
        if ((word[own] == '*' ? own <= length : own == length) && !strncmp(word, name, own))
            return true;
    }
    return false;
}

const char *io_plain_name(Arena *arena, const char *name)
{
    static const char *const PREFIXES[] = {"builtin_", "isoc99_", "isoc23_"};
    static const char *const SUFFIXES[] = {"_chk", "_unlocked", "_2", "_time64", "64"};
    name += strspn(name, "_");
    for (int i = 0; i < COUNT_OF(PREFIXES); i++)
        if (!strncmp(name, PREFIXES[i], strlen(PREFIXES[i])))
            name += strlen(PREFIXES[i]);
    size_t length = strcspn(name, "@");
    for (int i = 0; i < COUNT_OF(SUFFIXES); i++) {
        size_t own = strlen(SUFFIXES[i]);
        if (length > own && !strncmp(name + length - own, SUFFIXES[i], own))
            length -= own;
    }
    return arena_string(arena, name, length);
}

IoUse io_use_of(const char *name)
{
    for (int i = 0; i < COUNT_OF(FAMILIES); i++)
        if (has_word(FAMILIES[i].words, name, strlen(name)))
            return FAMILIES[i].use;
    return (IoUse){IO_NONE, 0};
}
