/* os.h on Win32 calls. */
#include "os.h"

#ifdef _WIN32
#include <lfpool/detail/atomics.h>

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

size_t lfp_os_page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

size_t lfp_os_spare_address_space(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    uintptr_t top = (uintptr_t)system.lpMaximumApplicationAddress;
    return sizeof top > 4 ? top / 256 : top / 16;
}

void *lfp_os_map(size_t size, bool commit)
{
    return commit ? VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)
                  : VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

void lfp_os_unmap(void *start, size_t size)
{
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

bool lfp_os_commit(void *start, size_t size)
{
    return size == 0 || VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE);
}

void lfp_os_decommit(void *start, size_t size)
{
    /* To Windows, a size of 0 means the whole mapping. */
    if (size != 0)
        VirtualFree(start, size, MEM_DECOMMIT);
}

void lfp_os_discard(void *start, size_t size)
{
    /* Unlocking pages that are not locked reports an error, but takes them out of the working set,
     * which MEM_RESET alone leaves until memory is short. */
    if (size != 0 && VirtualAlloc(start, size, MEM_RESET, PAGE_READWRITE))
        VirtualUnlock(start, size);
}

/* Large pages need a privilege, and cannot be committed a part at a time. */
void lfp_os_advise_huge(void *start, size_t size, bool dense)
{
    (void)start, (void)size, (void)dense;
}

/* Wine 8 has the call, but it does nothing and cannot say so. Only Wine has wine_get_version. */
bool lfp_os_barrier_prepare(void)
{
    HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
    return ntdll && !GetProcAddress(ntdll, "wine_get_version");
}

bool lfp_os_barrier(void)
{
    FlushProcessWriteBuffers();
    return true;
}

/* Thread exit is seen by a TLS callback, which the loader runs for a program or DLL while it is
 * loaded. An FLS callback would also run whenever a fiber is deleted.
 *
 * The thread word lies in a TLS index. MinGW emulates _Thread_local in another DLL, and may free it
 * before the callback runs. */
typedef void exit_function(void);
static _Atomic(exit_function *) on_thread_exit;
static _Atomic(DWORD) word_index = TLS_OUT_OF_INDEXES;

/* The word of a thread that had none when the callback ran, and so cannot be watched any more.
 * Later callbacks may still call the library; with lfpool.dll they include the program's
 * thread_local destructors. */
#define TOO_LATE ((size_t)&word_index)

static DWORD load_word_index(void)
{
    /* Acquire: pairs with the release in lfp_os_watch_prepare(), so on_thread_exit is set. */
    return LFPOOL_LOAD(&word_index, acquire);
}

static size_t load_raw_word(void)
{
    /* TlsGetValue() clears the last error, which the caller may be about to read. */
    DWORD last_error = GetLastError();
    void *word = TlsGetValue(load_word_index());
    SetLastError(last_error);
    return (size_t)word;
}

bool lfp_os_watch_forks(void (*in_child)(void))
{
    (void)in_child;
    return true;
}

bool lfp_os_watch_prepare(exit_function *on_exit)
{
    DWORD none = TLS_OUT_OF_INDEXES;
    if (load_word_index() != none)
        return true;
    DWORD index = TlsAlloc();
    if (index == none)
        return false;
    /* Relaxed: the index publishes it. */
    LFPOOL_STORE(&on_thread_exit, on_exit, relaxed);
    /* Release: pairs with the acquire in load_word_index(). */
    if (!LFPOOL_CAS(&word_index, &none, index, release, relaxed))
        TlsFree(index);
    return true;
}

bool lfp_os_watch_thread(void)
{
    /* Only a thread's first store can fail, as it may allocate. */
    size_t word = load_raw_word();
    return word != TOO_LATE && TlsSetValue(load_word_index(), (void *)word);
}

size_t lfp_os_thread_word(void)
{
    size_t word = load_raw_word();
    return word == TOO_LATE ? 0 : word;
}

void lfp_os_set_thread_word(size_t value)
{
    TlsSetValue(load_word_index(), (void *)value);
}

static void NTAPI on_loader_event(void *module, DWORD reason, void *reserved)
{
    (void)module, (void)reserved;
    DWORD index = load_word_index();
    if (index == TLS_OUT_OF_INDEXES)
        return;
    if (reason == DLL_THREAD_DETACH) {
        /* Relaxed: it came with the index. */
        LFPOOL_LOAD(&on_thread_exit, relaxed)();
        if (lfp_os_thread_word() == 0)
            lfp_os_set_thread_word(TOO_LATE);
    } else if (reason == DLL_PROCESS_DETACH) {
        /* Relaxed: no other thread is in the library now. This one may come back from a later
         * destructor, and then has no word and cannot be watched. */
        LFPOOL_STORE(&word_index, TLS_OUT_OF_INDEXES, relaxed);
        TlsFree(index);
    }
}

/* The linker sorts the callbacks by section, from .CRT$XLA to .CRT$XLZ. Ours is late, so it follows
 * this module's thread_local destructors. Only a reference to _tls_used links the list in. */
#ifdef _MSC_VER
#ifdef _M_IX86
#pragma comment(linker, "/include:__tls_used")
#pragma comment(linker, "/include:_lfp_os_tls_callback")
#else
#pragma comment(linker, "/include:_tls_used")
#pragma comment(linker, "/include:lfp_os_tls_callback")
#endif
#pragma section(".CRT$XLY", read)
#define IN_CALLBACK_LIST __declspec(allocate(".CRT$XLY"))
#else
extern const IMAGE_TLS_DIRECTORY _tls_used; /* NOLINT(bugprone-reserved-identifier): the CRT's */
__attribute__((used)) static const void *const tls_directory = &_tls_used;
#define IN_CALLBACK_LIST __attribute__((used, section(".CRT$XLY")))
#endif
IN_CALLBACK_LIST const PIMAGE_TLS_CALLBACK lfp_os_tls_callback = on_loader_event;
#endif
