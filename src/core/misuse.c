/* The reports of misuse.h. */
#include "misuse.h"

#include "text.h"

static void warn(const lfpool *pool, lfpool_result why)
{
    lfp_text out = {.writer = lfpool_detail_put, .context = stderr};
    lfp_text_print(&out, "lfpool: misuse of pool \"");
    lfp_text_escape(&out, pool->config.name, LFP_TEXT_PLAIN);
    lfp_text_print(&out, "\": %s\n", lfpool_result_string(why));
}

lfpool_result lfp_report_misuse(const lfpool *pool, lfpool_result why, const void *object)
{
    if (pool->config.on_misuse)
        pool->config.on_misuse(why, object, pool->config.context);
    /* Relaxed: it only picks one thread to write the line. */
    else if (!LFPOOL_RMW(exchange, &((lfpool *)(uintptr_t)pool)->has_warned, true, relaxed))
        warn(pool, why);
    return why;
}

lfpool_result lfp_refuse_release(lfpool *pool, lfpool_result why, const void *object)
{
    lfp_add_shared(&pool->refusals, 1);
    return lfp_report_misuse(pool, why, object);
}

void lfpool_detail_misuse(const lfpool *pool, lfpool_result why)
{
    lfp_report_misuse(pool, why, NULL);
}
