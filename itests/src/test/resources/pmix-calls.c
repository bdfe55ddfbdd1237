/* Uses PMIx beyond what MPI needs. Run two ranks or more, with --pset all. Each prints "ok", or the checks that fail. */
#include <pmix.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? 1 : (failures++, printf("rank %u, line %d: %s\n", me.rank, __LINE__, #condition), 0))
#define EVENT (PMIX_EXTERNAL_ERR_BASE - 1)

static pmix_proc_t me, all, next;
static uint32_t size;
static int failures;
static sem_t events, signals;

static pmix_value_t *get(const pmix_proc_t *proc, const char *key) {
    static pmix_value_t none = {.data.string = ""};
    pmix_value_t *value;
    if (PMIx_Get(proc, key, NULL, 0, &value) == PMIX_SUCCESS) return value;
    failures++;
    printf("rank %u: no %s\n", me.rank, key);
    return &none;
}

static void keys(const char *program) {
    char host[256], directory[4096];
    gethostname(host, sizeof host);
    CHECK(!strcmp(get(&me, PMIX_HOSTNAME)->data.string, host));
    CHECK(!strstr(get(&all, PMIX_NODE_LIST)->data.string, "localhost"));
    CHECK(get(&all, PMIX_LOCAL_PROCS)->data.darray->size == get(&all, PMIX_LOCAL_SIZE)->data.uint32);
    CHECK(!strcmp(get(&all, PMIX_APP_ARGV)->data.string, program));
    CHECK(!strcmp(get(&all, PMIX_WDIR)->data.string, getcwd(directory, sizeof directory)));
    CHECK(!strcmp(get(&next, PMIX_PSET_NAME)->data.string, "all"));
    CHECK(get(&next, PMIX_APPNUM)->data.uint32 == 0);
    pmix_proc_t *peers;
    size_t count;
    CHECK(PMIx_Resolve_peers(host, me.nspace, &peers, &count) == PMIX_SUCCESS && count > 0);
}

static pmix_value_t *query(char *key, const char *qualifier, const char *value) {
    char *keys[] = {key, NULL};
    pmix_info_t info, *results;
    size_t count;
    if (qualifier) PMIX_INFO_LOAD(&info, qualifier, value, PMIX_STRING);
    pmix_query_t question = {.keys = keys, .qualifiers = qualifier ? &info : NULL, .nqual = qualifier != NULL};
    return PMIx_Query_info(&question, 1, &results, &count) == PMIX_SUCCESS ? &results->value : NULL;
}

static void queries(void) {
    pmix_value_t *value;
    CHECK((value = query(PMIX_QUERY_NAMESPACES, NULL, NULL)) && strstr(value->data.string, me.nspace));
    CHECK((value = query(PMIX_QUERY_PSET_NAMES, NULL, NULL)) && !strcmp(value->data.string, "all"));
    CHECK((value = query(PMIX_QUERY_PSET_MEMBERSHIP, PMIX_PSET_NAME, "all")) && value->data.darray->size == size);
    if (CHECK((value = query(PMIX_QUERY_PROC_TABLE, PMIX_NSPACE, me.nspace)) && value->data.darray->size == size)) {
        CHECK(((pmix_proc_info_t *) value->data.darray->array)[me.rank].pid == getpid());
    }
    /* What newer versions ask for PMIx_Resolve_nodes and PMIx_Resolve_peers. */
    CHECK((value = query("pmix.qry.node", PMIX_NSPACE, me.nspace)) && !strcmp(value->data.string, get(&all, PMIX_NODE_LIST)->data.string));
    CHECK((value = query("pmix.qry.peers", PMIX_HOSTNAME, get(&me, PMIX_HOSTNAME)->data.string)) &&
          value->data.darray->size == get(&all, PMIX_LOCAL_SIZE)->data.uint32);
    CHECK(!query(PMIX_QUERY_QUEUE_LIST, NULL, NULL));
}

static void names(void) {
    pmix_info_t info;
    pmix_pdata_t found = {.key = "last"};
    PMIX_INFO_LOAD(&info, "last", &size, PMIX_UINT32);
    if (me.rank == size - 1) CHECK(PMIx_Publish(&info, 1) == PMIX_SUCCESS);
    PMIx_Fence(NULL, 0, NULL, 0);
    CHECK(PMIx_Lookup(&found, 1, NULL, 0) == PMIX_SUCCESS && found.value.data.uint32 == size);
    CHECK(!strcmp(found.proc.nspace, me.nspace) && found.proc.rank == size - 1);
}

static void on_event(size_t id, pmix_status_t code, const pmix_proc_t *source, pmix_info_t *info, size_t count,
                     pmix_info_t *results, size_t result_count, pmix_event_notification_cbfunc_fn_t done, void *context) {
    for (size_t i = 0; i < count; i++) {
        if (source->rank == 0 && !strcmp(info[i].key, "news") && !strcmp(info[i].value.data.string, "größer")) sem_post(&events);
    }
    done(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, context);
}

static void on_signal(int number) { sem_post(&signals); }

/* Rank 0 raises an event for all, and signals the last. Each must come once. */
static void events_and_signals(void) {
    static pmix_info_t news;
    pmix_info_t info, *results = NULL;
    pmix_proc_t last = me;
    pmix_status_t code = EVENT;
    size_t count = 0;
    int number = SIGUSR1;
    last.rank = size - 1;
    signal(SIGUSR1, on_signal);
    CHECK(PMIx_Register_event_handler(&code, 1, NULL, 0, on_event, NULL, NULL) >= 0);
    PMIx_Fence(NULL, 0, NULL, 0);
    if (me.rank == 0) {
        PMIX_INFO_LOAD(&news, "news", "größer", PMIX_STRING);
        CHECK(PMIx_Notify_event(EVENT, &me, PMIX_RANGE_NAMESPACE, &news, 1, NULL, NULL) == PMIX_SUCCESS);
        PMIX_INFO_LOAD(&info, PMIX_JOB_CTRL_SIGNAL, &number, PMIX_INT);
        CHECK(PMIx_Job_control(&last, 1, &info, 1, &results, &count) == PMIX_SUCCESS);
    } else {
        while (sem_wait(&events)) {}
    }
    while (me.rank == last.rank && sem_wait(&signals)) {}
    PMIx_Fence(NULL, 0, NULL, 0);
    CHECK(me.rank == 0 || sem_trywait(&events));
    CHECK(sem_trywait(&signals));
}

static size_t construct(const char *name) {
    pmix_info_t info, *results = NULL;
    size_t count = 0, id = 0;
    PMIX_INFO_LOAD(&info, PMIX_GROUP_ASSIGN_CONTEXT_ID, NULL, PMIX_BOOL);
    CHECK(PMIx_Group_construct(name, &all, 1, &info, 1, &results, &count) == PMIX_SUCCESS);
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(results[i].key, PMIX_GROUP_CONTEXT_ID)) id = results[i].value.data.size;
    }
    CHECK(PMIx_Group_destruct(name, NULL, 0) == PMIX_SUCCESS);
    return id;
}

static void groups(void) {
    pmix_value_t id = {.type = PMIX_SIZE, .data.size = construct("group")};
    CHECK(id.data.size != 0 && construct("group") != id.data.size);
    PMIx_Put(PMIX_GLOBAL, "id", &id);
    PMIx_Commit();
    PMIx_Fence(NULL, 0, NULL, 0);
    CHECK(get(&next, "id")->data.size == id.data.size);
}

static void refusals(void) {
    pmix_info_t info, *results = NULL;
    size_t count = 0;
    uint64_t nodes = 1;
    PMIX_INFO_LOAD(&info, PMIX_ALLOC_NUM_NODES, &nodes, PMIX_UINT64);
    CHECK(PMIx_Allocation_request(PMIX_ALLOC_EXTEND, &info, 1, &results, &count) == PMIX_ERR_NOT_SUPPORTED);
    PMIX_INFO_LOAD(&info, PMIX_JOB_CTRL_CHECKPOINT, "now", PMIX_STRING);
    CHECK(PMIx_Job_control(&all, 1, &info, 1, &results, &count) == PMIX_ERR_NOT_SUPPORTED);
    PMIX_INFO_LOAD(&info, PMIX_LOG_JOB_RECORD, "nowhere", PMIX_STRING);
    CHECK(PMIx_Log(&info, 1, NULL, 0) != PMIX_SUCCESS);
}

/* The spawner and its first child form a group, which also keeps each alive until the other has asked about it. */
static void join(pmix_proc_t parent, pmix_proc_t child) {
    pmix_proc_t both[] = {parent, child};
    pmix_info_t info, *results = NULL;
    size_t count = 0;
    PMIX_INFO_LOAD(&info, PMIX_GROUP_ASSIGN_CONTEXT_ID, NULL, PMIX_BOOL);
    CHECK(PMIx_Group_construct("kin", both, 2, &info, 1, &results, &count) == PMIX_SUCCESS);
}

static void be_spawned(void) {
    pmix_value_t *parent = get(&me, PMIX_PARENT_ID);
    if (!CHECK(parent->type == PMIX_PROC) || me.rank != 0) return;
    all = *parent->data.proc;
    all.rank = PMIX_RANK_WILDCARD;
    CHECK(get(&all, PMIX_JOB_SIZE)->data.uint32 >= 2);
    join(*parent->data.proc, me);
}

static void spawn(char *program) {
    char *words[] = {program, "child", NULL};
    pmix_app_t app = {.cmd = program, .argv = words, .maxprocs = 2};
    pmix_proc_t child = {.rank = PMIX_RANK_WILDCARD};
    CHECK(PMIx_Spawn(NULL, 0, &app, 1, child.nspace) == PMIX_SUCCESS);
    CHECK(get(&child, PMIX_JOB_SIZE)->data.uint32 == 2);
    child.rank = 0;
    CHECK(get(&child, PMIX_LOCAL_RANK)->data.uint16 == 0);
    CHECK(strcmp(get(&child, PMIX_HOSTNAME)->data.string, "localhost"));
    join(me, child);
}

int main(int count, char **words) {
    pmix_info_t text;
    setbuf(stdout, NULL);
    sem_init(&events, 0, 0);
    sem_init(&signals, 0, 0);
    if (!CHECK(PMIx_Init(&me, NULL, 0) == PMIX_SUCCESS)) return 1;
    if (count > 1) {
        be_spawned();
        return PMIx_Finalize(NULL, 0) || failures;
    }
    all = next = me;
    all.rank = PMIX_RANK_WILDCARD;
    size = get(&all, PMIX_JOB_SIZE)->data.uint32;
    next.rank = (me.rank + 1) % size;
    keys(words[0]);
    names();
    queries();
    events_and_signals();
    groups();
    refusals();
    if (me.rank == 0) spawn(words[0]);
    PMIX_INFO_LOAD(&text, PMIX_LOG_STDOUT, "ok\n", PMIX_STRING);
    if (!failures) CHECK(PMIx_Log(&text, 1, NULL, 0) == PMIX_SUCCESS);
    return PMIx_Finalize(NULL, 0) || failures;
}
