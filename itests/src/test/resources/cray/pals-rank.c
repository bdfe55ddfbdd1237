/*
 * Stands in for a Cray MPICH rank. It reads the apinfo file through C structures, so that the compiler checks the
 * padding, and holds it against its environment. Each node's first rank then binds all the ports, and meets node 0 at the
 * name that the file gives.
 *
 *   pals-rank            wires up, and prints who it is
 *   pals-rank dump       only prints every field of the file
 *   pals-rank wait FILE  as the first, but binds nothing until FILE exists
 */
#include <netdb.h>
#include <netinet/in.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "pals-rank: not so: %s (%m)\n", #condition), exit(1)))

struct section { size_t size, offset; int count; };
struct header {
    int version;
    size_t total_size;
    struct section profiles, commands, pes, nodes, nics;
    size_t status_offset, dist_size, dist_offset; /* From version 5. */
};
struct command { int npes, pes_per_node, cpus_per_pe; };
struct pe { int localidx, cmdidx, nodeidx; };
struct node { int nid; char hostname[64]; };
struct profile1 { char tokenid[40]; int vni, vlan, traffic_classes; };
struct profile5 { uint32_t svc_id, traffic_classes; uint16_t vnis[4]; uint8_t nvnis; char device_name[16]; };
struct nic1 { int nodeidx, address_type; char address[40]; };
struct nic5 { int nodeidx, address_type; char address[64]; short numa_node; char device_name[16]; long unused[2]; };
struct greeting { unsigned long long secret; int node; };

static struct header *header;
static struct command *commands;
static struct pe *pes;
static struct node *nodes;

static char *variable(const char *name) {
    if (!getenv(name)) fprintf(stderr, "pals-rank: %s is unset\n", name), exit(1);
    return getenv(name);
}

static void *take(struct section section, size_t size, size_t *offset) {
    REQUIRE(section.size == size && section.offset == *offset);
    *offset += size * section.count;
    return (char *)header + section.offset;
}

static void read_file(void) {
    struct stat file, spool;
    FILE *in = fopen(variable("PALS_APINFO"), "r");
    REQUIRE(in && fstat(fileno(in), &file) == 0 && (file.st_mode & 0777) == 0600);
    REQUIRE(stat(variable("PALS_SPOOL_DIR"), &spool) == 0 && (spool.st_mode & 0777) == 0700);
    header = malloc(file.st_size);
    REQUIRE(fread(header, file.st_size, 1, in) == 1 && (header->version == 1 || header->version == 5));
    int old = header->version == 1;
    size_t offset = old ? __builtin_offsetof(struct header, status_offset) : sizeof *header;
    REQUIRE(old || (header->status_offset == 0 && header->dist_offset == 0));
    take(header->profiles, old ? sizeof(struct profile1) : sizeof(struct profile5), &offset);
    commands = take(header->commands, sizeof *commands, &offset);
    pes = take(header->pes, sizeof *pes, &offset);
    nodes = take(header->nodes, sizeof *nodes, &offset);
    take(header->nics, old ? sizeof(struct nic1) : sizeof(struct nic5), &offset);
    REQUIRE(offset == header->total_size && offset == (size_t)file.st_size);
}

static void check_counts(void) {
    int *in_command = calloc(header->commands.count, sizeof(int)), *on_node = calloc(header->nodes.count, sizeof(int));
    for (struct pe *pe = pes; pe < pes + header->pes.count; pe++) {
        REQUIRE(pe->cmdidx < header->commands.count && pe->nodeidx < header->nodes.count);
        REQUIRE(pe->localidx == on_node[pe->nodeidx]++);
        in_command[pe->cmdidx]++;
    }
    for (int i = 0; i < header->commands.count; i++) REQUIRE(in_command[i] == commands[i].npes);
    struct pe self = pes[atoi(variable("PALS_RANKID"))];
    REQUIRE(self.nodeidx == atoi(variable("PALS_NODEID")));
}

static void dump(void) {
    printf("version %d, %zu bytes, %d profiles, %d NICs\n", header->version, header->total_size, header->profiles.count,
           header->nics.count);
    for (int i = 0; i < header->commands.count; i++)
        printf("command %d: npes %d pes_per_node %d cpus_per_pe %d\n", i, commands[i].npes, commands[i].pes_per_node,
               commands[i].cpus_per_pe);
    for (int i = 0; i < header->pes.count; i++)
        printf("pe %d: localidx %d cmdidx %d nodeidx %d\n", i, pes[i].localidx, pes[i].cmdidx, pes[i].nodeidx);
    for (int i = 0; i < header->nodes.count; i++) printf("node %d: nid %d %s\n", i, nodes[i].nid, nodes[i].hostname);
}

static int listen_on(const char *port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(port))};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 64) == 0);
    return fd;
}

static int dial(const char *host, const char *port) {
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM}, *found;
    REQUIRE(getaddrinfo(host, port, &hints, &found) == 0);
    for (;; usleep(10000)) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(fd, found->ai_addr, found->ai_addrlen) == 0) return fd;
        close(fd);
    }
}

/* Returns how many nodes have shown node 0 the secret. */
static int meet(int node) {
    char *first = strtok(strdup(variable("PMI_CONTROL_PORT")), ",");
    int door = listen_on(first), met = 1, count = header->nodes.count, peers[count];
    for (char *port; (port = strtok(NULL, ","));) listen_on(port);
    struct greeting own = {strtoull(variable("PMI_SHARED_SECRET"), NULL, 10), node}, other;
    REQUIRE(own.secret != 0);
    if (node != 0) {
        int fd = dial(nodes[0].hostname, first);
        REQUIRE(write(fd, &own, sizeof own) == sizeof own && recv(fd, &met, sizeof met, MSG_WAITALL) == sizeof met);
        return met;
    }
    memset(peers, 0, sizeof peers);
    for (; met < count; met++) {
        int fd = accept(door, NULL, NULL);
        REQUIRE(recv(fd, &other, sizeof other, MSG_WAITALL) == sizeof other && other.secret == own.secret);
        REQUIRE(other.node > 0 && other.node < count && !peers[other.node]);
        peers[other.node] = fd;
    }
    for (int i = 1; i < count; i++) REQUIRE(write(peers[i], &met, sizeof met) == sizeof met);
    return met;
}

int main(int argc, char **argv) {
    alarm(80);
    read_file();
    check_counts();
    int rank = atoi(variable("PALS_RANKID"));
    struct pe self = pes[rank];
    if (argc == 2 && !strcmp(argv[1], "dump")) {
        dump();
        return 0;
    }
    REQUIRE(rank == atoi(variable("PMI_RANK")) && header->pes.count == atoi(variable("PMI_SIZE")));
    REQUIRE(self.localidx == atoi(variable("PALS_LOCAL_RANKID")));
    while (argc == 3 && access(argv[2], F_OK) != 0) usleep(10000);
    REQUIRE(self.localidx != 0 || header->nodes.count == 1 || meet(self.nodeidx) == header->nodes.count);
    printf("rank %d of %d runs program %d on %s\n", rank, header->pes.count, self.cmdidx, nodes[self.nodeidx].hostname);
}
