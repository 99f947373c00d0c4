package dev.oarlock.sim.trace;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * The kinds of table that the simulator reads, and their columns. A table is still recognised when one column is
 * missing.
 */
enum TableKind {
    CLUSTER_FILE(
            "a cluster file",
            "name,cores,memory_mb",
            "cpus,gpus,gpu_model,gpu_mem",
            "give it the header name,cpus,cores,memory_mb,gpus,gpu_model"),
    ALIBABA_NODES(
            "an Alibaba node list",
            "sn,cpu_milli,memory_mib,gpu",
            "model",
            "give it the header sn,cpu_milli,memory_mib,gpu,model"),
    SINFO(
            "sinfo's output",
            "NODELIST,CPUS,MEMORY",
            "gres,partition,hostnames,avail,nodes,state,timelimit,sockets,cores,threads,cpu_load,free_mem,allocmem",
            "export with: sinfo --Node --format '%N|%c|%m|%G|%R'"),
    PODS(
            "an Alibaba pod list",
            "name,cpu_milli,memory_mib,num_gpu,gpu_milli,creation_time,deletion_time,scheduled_time",
            "gpu_spec,qos,pod_phase",
            "give it the header name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time"),
    SACCT(
            "sacct's output",
            "JobID or JobIDRaw,Submit or Eligible,Start or Elapsed or ElapsedRaw,End or Elapsed or ElapsedRaw,"
                    + "AllocTRES or ReqTRES or AllocCPUS or NCPUS or ReqCPUS",
            "jobname,user,account,partition,timelimit,state,exitcode,nnodes,reqmem",
            "export with: sacct --allusers --allocations --parsable2 --starttime DATE --format "
                    + "JobID,User,Account,Partition,Submit,Eligible,Start,End,Elapsed,Timelimit,State,ReqTRES,AllocTRES");

    private final String description;
    private final String needed;
    private final String others;
    private final String remedy;

    TableKind(String description, String needed, String others, String remedy) {
        this.description = description;
        this.needed = needed;
        this.others = others;
        this.remedy = remedy;
    }

    String description() {
        return description;
    }

    /** The columns that it must have. Each is one name, or several with "or" between them. */
    List<String> needed() {
        return List.of(needed.split(","));
    }

    /** Every column that it is known to have, in lower case. */
    List<String> columns() {
        return Arrays.asList((needed + "," + others).toLowerCase(Locale.ROOT).split(",| or "));
    }

    /** How to get a file that has all the columns. */
    String remedy() {
        return remedy;
    }

    boolean listsJobs() {
        return this == PODS || this == SACCT;
    }
}
