/* Messages with a file descriptor attached. Sending is safe in a signal handler, and never raises SIGPIPE. */
#include "autotune/measure/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    char bytes[CMSG_SPACE(sizeof(int))];
    struct cmsghdr header;
} Attachment;

bool message_send(int socket, const void *message, size_t bytes, int descriptor)
{
    struct iovec part = {(void *)message, bytes};
    struct msghdr envelope = {.msg_iov = &part, .msg_iovlen = 1};
    Attachment attachment = {0};
    if (descriptor >= 0) {
        attachment.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        attachment.header.cmsg_level = SOL_SOCKET;
        attachment.header.cmsg_type = SCM_RIGHTS;
        memcpy(attachment.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);
        envelope.msg_control = &attachment;
        envelope.msg_controllen = sizeof attachment;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope, MSG_NOSIGNAL)) == (ssize_t)bytes;
}

bool message_receive(int socket, void *message, size_t bytes, int *descriptor)
{
    struct iovec part = {message, bytes};
    Attachment attachment = {0};
    struct msghdr envelope = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &attachment, .msg_controllen = sizeof attachment};
    *descriptor = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope, MSG_CMSG_CLOEXEC)) != (ssize_t)bytes)
        return false;
    if (attachment.header.cmsg_type == SCM_RIGHTS)
        memcpy(descriptor, attachment.bytes + CMSG_LEN(0), sizeof *descriptor);
    return true;
}
