/* os.h on Win32 calls. */
#include "os.h"

#ifdef _WIN32
#include <lfpool/detail/thread_pointer.h>

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#ifndef PSAPI_VERSION
#define PSAPI_VERSION 2 /* whose calls are in kernel32.dll */
#endif
#include <psapi.h>

size_t lfp_os_page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

/* Every allocation starts on 64 KiB, and more would serve only large pages. */
void *lfp_os_map(size_t size, size_t alignment)
{
    (void)alignment;
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void lfp_os_unmap(void *start, size_t size)
{
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

/* Those in the working set; or all of them, if the system cannot say. */
static size_t resident_bytes(char *start, size_t size)
{
    PSAPI_WORKING_SET_EX_INFORMATION pages[128];
    size_t page = lfp_os_page_size(), bytes = 0;
    for (size_t left = size / page, count; left; left -= count) {
        count = left < ARRAYSIZE(pages) ? left : ARRAYSIZE(pages);
        for (size_t i = 0; i < count; i++, start += page)
            pages[i].VirtualAddress = start;
        if (!QueryWorkingSetEx(GetCurrentProcess(), pages, (DWORD)(count * sizeof *pages)))
            return size;
        for (size_t i = 0; i < count; i++)
            bytes += pages[i].VirtualAttributes.Valid * page;
    }
    return bytes;
}

size_t lfp_os_discard(void *start, size_t size)
{
    size_t bytes = resident_bytes(start, size);
    if (!VirtualAlloc(start, size, MEM_RESET, PAGE_READWRITE))
        return 0;
    /* Unlocking pages that are not locked reports an error, but takes them out of the working set,
     * which MEM_RESET alone leaves until memory is short. */
    VirtualUnlock(start, size);
    return bytes;
}

void lfp_os_reuse(void *start, size_t size)
{
    (void)start, (void)size;
}

/* Large pages need a privilege, and cannot be committed a part at a time. */
void lfp_os_advise_huge(void *start, size_t size, bool is_dense)
{
    (void)start, (void)size, (void)is_dense;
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

/* Out of line, as a caller may be in a fiber that moves. */
__declspec(noinline) uintptr_t lfpool_detail_thread_pointer(void)
{
#ifdef LFPOOL_READ_THREAD_POINTER
    return lfpool_thread_pointer();
#else
    return (uintptr_t)NtCurrentTeb();
#endif
}

uint64_t lfp_os_entropy(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return ((uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) +
           ((uint64_t)GetCurrentProcessId() << 40);
}

/* Thread exit is seen by a TLS callback, which the loader runs for a program or DLL while it is
 * loaded. An FLS callback would also run whenever a fiber is deleted. A TLS index holds the
 * thread's number, or HAS_EXITED. */
static _Atomic(const lfp_os_events *) subscriber;
static _Atomic(DWORD) tls_index = TLS_OUT_OF_INDEXES;

/* Later callbacks may still call the library; with lfpool.dll they include the program's
 * thread_local destructors. */
#define HAS_EXITED ((void *)&tls_index)

static DWORD load_tls_index(void)
{
    /* Acquire: pairs with the release in lfp_os_subscribe(), so the subscriber is set. */
    return LFPOOL_LOAD(&tls_index, acquire);
}

bool lfp_os_subscribe(const lfp_os_events *events)
{
    DWORD none = TLS_OUT_OF_INDEXES;
    if (load_tls_index() != none)
        return true;
    DWORD index = TlsAlloc();
    if (index == none)
        return false;
    /* Relaxed: the index publishes it. */
    LFPOOL_STORE(&subscriber, events, relaxed);
    /* Release: pairs with the acquire in load_tls_index(). */
    if (!LFPOOL_CAS(&tls_index, &none, index, release, relaxed))
        TlsFree(index);
    return true;
}

uint32_t lfp_os_watch_thread(void)
{
    /* TlsGetValue() clears the last error, which the caller may be about to read. */
    DWORD last_error = GetLastError();
    void *value = TlsGetValue(load_tls_index());
    SetLastError(last_error);
    if (value)
        return value == HAS_EXITED ? 0 : (uint32_t)(uintptr_t)value;
    /* Relaxed: it only has to be unique. */
    static _Atomic(uint32_t) watched;
    uint32_t number = LFPOOL_RMW(fetch_add, &watched, 1, relaxed) + 1;
    return TlsSetValue(load_tls_index(), (void *)(uintptr_t)number) ? number : 0;
}

static void NTAPI on_loader_event(void *module, DWORD reason, void *reserved)
{
    (void)module, (void)reserved;
    DWORD index = load_tls_index();
    if (index == TLS_OUT_OF_INDEXES)
        return;
    /* Relaxed: it came with the index. */
    const lfp_os_events *events = LFPOOL_LOAD(&subscriber, relaxed);
    if (reason == DLL_THREAD_DETACH) {
        if (TlsGetValue(index))
            events->thread_exits();
        TlsSetValue(index, HAS_EXITED);
    } else if (reason == DLL_PROCESS_DETACH) {
        /* Relaxed: no other thread is in the library now. This one may come back from a later
         * destructor, and then cannot be watched. */
        LFPOOL_STORE(&tls_index, TLS_OUT_OF_INDEXES, relaxed);
        TlsFree(index);
        events->unloads();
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
