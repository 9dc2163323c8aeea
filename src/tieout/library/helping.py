"""The other end of `helpers`: a process that does what it is sent, until its input is closed."""

import faulthandler
import gc
import os
import pickle
import sys


def serve(most_bytes: int) -> None:
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > most_bytes:
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, hard))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # So that nothing a library prints is taken for a reply.
    gc.set_threshold(200_000)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments, seconds = pickle.load(sys.stdin.buffer)
        # This watchdog needs neither the interpreter nor the parent, so it also ends a hang in native code.
        faulthandler.dump_traceback_later(seconds, exit=True)
        result = function(*arguments)
        faulthandler.cancel_dump_traceback_later()
        replies.writelines([b"%d\n" % len(result), result])
        replies.flush()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
