openapi: 3.1.0
info:
  title: Oarlock
  version: "1"
  description: >-
    Times are seconds since the epoch, and lengths of time are seconds. Null stands for what has not happened or is
    not measured. Later releases may add keys.
security:
  - token: []
paths:
  /api/v1/jobs:
    get:
      operationId: listJobs
      summary: Jobs by id, a page at a time
      parameters:
        - {name: state, in: query, description: "States with commas between them, or all. By default, the unfinished ones.", schema: {type: string}}
        - {name: user, in: query, schema: {type: string}}
        - {name: project, in: query, schema: {type: string}}
        - {name: queue, in: query, schema: {type: string}}
        - {name: array, in: query, schema: {type: integer}}
        - {name: after, in: query, description: Only higher ids., schema: {type: integer}}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Job"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: submit
      summary: Submit a job or an array
      parameters:
        - {name: dry_run, in: query, description: "Say where and when it would run, and store nothing.", schema: {type: boolean}}
        - {name: Idempotency-Key, in: header, description: A request with the key of an earlier one gets that one's ids., schema: {type: string}}
      requestBody: {$ref: "#/components/requestBodies/Order"}
      responses:
        "200":
          description: The answer to a dry run
          content:
            application/json:
              schema:
                type: object
                properties:
                  expected_at: {type: [integer, "null"]}
                  likely_start: {$ref: "#/components/schemas/LikelyStart"}
                  hosts: {$ref: "#/components/schemas/Texts"}
                  explanation: {type: string}
                  request: {$ref: "#/components/schemas/Texts", description: "As it is understood, in the words of oarsub."}
                  notices: {$ref: "#/components/schemas/Texts"}
        "201":
          description: Stored
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: {type: integer, description: "The first job's, which is also the array's."}
                  ids: {$ref: "#/components/schemas/Ids"}
                  notices: {$ref: "#/components/schemas/Texts"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/jobs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJob
      summary: One job, with its events and why it waits
      parameters:
        - {name: zone, in: query, description: "For the dates in the explanation, such as Europe/Paris. By default, the accounting time zone.", schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteJob
      summary: End a job. For one that has ended, this does nothing
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/jobs/{id}/hold:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: holdJob
      summary: Keep a waiting job from starting
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/jobs/{id}/resume:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: resumeJob
      summary: Lift a hold
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/jobs/{id}/checkpoint:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: checkpointJob
      summary: Send a running job its checkpoint signal
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/jobs/{id}/signal:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: signalJob
      summary: Send a running job a signal
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [signal]
              properties:
                signal: {type: [string, integer], examples: [USR1]}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/jobs/{id}/usage:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJobUsage
      summary: What a job really used over time, summed over its nodes
      responses:
        "200":
          description: Lists of one length, with about 500 points at most
          content:
            application/json:
              schema:
                type: object
                properties:
                  times: {type: array, items: {type: integer}}
                  busy_cores: {$ref: "#/components/schemas/Curve"}
                  memory_mb: {$ref: "#/components/schemas/Curve"}
                  busy_gpus: {$ref: "#/components/schemas/Curve"}
                  gpu_memory_mb: {$ref: "#/components/schemas/Curve"}
                  gpu_watts: {$ref: "#/components/schemas/Curve"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/queue:
    get:
      operationId: getQueue
      summary: Unfinished jobs, in the order in which they started or are expected to
      parameters:
        - name: show
          in: query
          description: With ended_too, the matches among the last 20,000 jobs to end follow, the latest first.
          schema: {type: string, enum: [all, running, waiting, ended_too]}
        - {name: search, in: query, description: "Words: an id, or part of a user, name, project or queue.", schema: {type: string}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Job"}}
                  total: {type: integer}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/cluster:
    get:
      operationId: getCluster
      summary: Totals over the nodes that are Alive, less what is drained and idle, and the queues
      responses:
        "200":
          description: The present
          content:
            application/json:
              schema:
                type: object
                properties:
                  now: {type: integer}
                  today: {type: string, description: The date in the accounting time zone.}
                  totals:
                    type: object
                    properties:
                      nodes: {type: integer}
                      nodes_up: {type: integer, description: Alive and not drained.}
                      nodes_drained: {type: integer}
                      cores: {type: integer}
                      allocated_cores: {type: integer}
                      busy_cores: {type: [number, "null"]}
                      gpus: {type: integer}
                      allocated_gpus: {type: number}
                      busy_gpus: {type: [number, "null"]}
                      running: {type: integer}
                      waiting: {type: integer}
                  queues:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        priority: {type: integer}
                        policy: {type: string}
                        enabled: {type: boolean}
                        running: {type: integer}
                        waiting: {type: integer}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/nodes:
    get:
      operationId: listNodes
      summary: Nodes and their GPUs, allocated against busy
      parameters:
        - $ref: "#/components/parameters/offset"
        - {name: limit, in: query, schema: {type: integer, default: 1000, minimum: 1, maximum: 10000}}
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Node"}}
                  total: {type: integer}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/schedule:
    get:
      operationId: getSchedule
      summary: Past, running and planned jobs, by default from six hours ago to a day ahead
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: At most 20,000 ended jobs, and as many others
          content:
            application/json:
              schema:
                type: object
                properties:
                  jobs: {type: array, items: {$ref: "#/components/schemas/Bar"}}
                  maintenance:
                    type: array
                    items:
                      type: object
                      properties:
                        start: {type: integer}
                        end: {type: integer}
                        nodes: {$ref: "#/components/schemas/Texts", description: Empty for all.}
                  truncated: {type: boolean}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/usage:
    get:
      operationId: getUsage
      summary: Totals of ended jobs over whole days, by default the last 30
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - {name: by, in: query, schema: {type: string, enum: [user, project, queue, day]}}
      responses:
        "200":
          description: A total for each name
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Total"}}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/me:
    get:
      operationId: getCaller
      summary: Whom the token acts for
      responses:
        "200":
          description: The caller
          content:
            application/json:
              schema:
                type: object
                properties:
                  user: {type: string}
                  administrator: {type: boolean}
                  version: {type: string}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/me/work:
    get:
      operationId: getOwnWork
      summary: The caller's jobs in any state, the latest first, with one item for each array
      parameters:
        - {name: show, in: query, schema: {type: string, enum: [all, failed]}}
        - {name: search, in: query, description: "Words: an id, or part of a name, project or queue.", schema: {type: string}}
        - $ref: "#/components/parameters/offset"
        - {name: limit, in: query, schema: {type: integer, default: 20, minimum: 1, maximum: 100}}
      responses:
        "200":
          description: An array is shown by its next job to start, or else one that runs, or else the first that failed
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/Job"
                        - type: object
                          properties:
                            counts:
                              type: [object, "null"]
                              description: Of an array's jobs. Those ended include those that failed, and these those deleted.
                              properties:
                                ended: {type: integer}
                                failed: {type: integer}
                                deleted: {type: integer}
                                running: {type: integer}
                                waiting: {type: integer}
                                held: {type: integer}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/me/share:
    get:
      operationId: getOwnShare
      summary: The caller's standing in fair share, and their budgets
      responses:
        "200":
          description: The present
          content:
            application/json:
              schema:
                type: object
                properties:
                  weight: {type: integer}
                  recent_use: {type: number, description: "Their part of all that was used lately, from 0 to 1."}
                  budgets:
                    type: array
                    items:
                      type: object
                      properties:
                        holder: {type: string}
                        budget: {type: string}
                        gpu_hours: {type: number}
                        used: {type: number}
                        held: {type: number, description: For the rest of the walltime of running and reserved jobs.}
                        left: {type: number}
                        ends_at: {type: integer}
        default: {$ref: "#/components/responses/Failure"}
  /api/v1/openapi.json:
    get:
      operationId: getOpenApi
      summary: This document
      security: []
      responses:
        "200": {description: OpenAPI 3.1}
  /health:
    get:
      operationId: getHealth
      summary: Whether the scheduler and the database answer
      security: []
      responses:
        "200": {description: Both do}
        "503": {$ref: "#/components/responses/Failure"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics. A token adds those by user
      security: [{}, {token: []}]
      responses:
        "200": {description: Prometheus's text format}
  /oarapi:
    get:
      operationId: oarRoot
      tags: [OAR]
      summary: Shows that the server is there
      security: []
      responses:
        "200": {description: Links}
  /oarapi/jobs:
    post:
      operationId: oarSubmit
      tags: [OAR]
      summary: Submit a job or an array
      requestBody: {$ref: "#/components/requestBodies/Order"}
      responses:
        "201": {description: "Stored, with the first job's id"}
        default: {$ref: "#/components/responses/Failure"}
  /oarapi/jobs/details:
    get:
      operationId: oarListJobs
      tags: [OAR]
      summary: The jobs that are named, or else the unfinished ones
      parameters:
        - {name: ids, in: query, description: With colons between them., schema: {type: string}}
        - {name: array, in: query, schema: {type: integer}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/oarLimit"
      responses:
        "200": {description: "A collection, with items and a link to the next page"}
        default: {$ref: "#/components/responses/Failure"}
  /oarapi/jobs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: oarGetJob
      tags: [OAR]
      summary: One job
      responses:
        "200": {description: The job under OAR's keys}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: oarDeleteJob
      tags: [OAR]
      summary: End a job
      responses:
        "202": {description: The job is being ended}
        default: {$ref: "#/components/responses/Failure"}
  /oarapi/jobs/{id}/details:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: oarGetJobDetails
      tags: [OAR]
      summary: The same job
      responses:
        "200": {description: The job under OAR's keys}
        default: {$ref: "#/components/responses/Failure"}
  /oarapi/resources/full:
    get:
      operationId: oarListResources
      tags: [OAR]
      summary: Every core, with its properties and jobs
      parameters:
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/oarLimit"
      responses:
        "200": {description: "A collection, with items and a link to the next page"}
        default: {$ref: "#/components/responses/Failure"}
  /oarapi/stress_factor:
    get:
      operationId: oarGetStress
      tags: [OAR]
      summary: Half the seconds that the scheduler takes to answer
      responses:
        "200": {description: GLOBAL_STRESS}
        default: {$ref: "#/components/responses/Failure"}
  /oarapi/media/{path}:
    parameters: [{name: path, in: path, required: true, schema: {type: string}}]
    get:
      operationId: oarGetFile
      tags: [OAR]
      summary: Never found, since the server opens no user's files
      parameters: [{name: tail, in: query, schema: {type: integer}}]
      responses:
        "404": {$ref: "#/components/responses/Failure"}
    delete:
      operationId: oarDeleteFile
      tags: [OAR]
      summary: Never found
      responses:
        "404": {$ref: "#/components/responses/Failure"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "From: oar token"}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
    offset: {name: offset, in: query, schema: {type: integer, default: 0}}
    limit: {name: limit, in: query, schema: {type: integer, default: 100, minimum: 1, maximum: 1000}}
    oarLimit: {name: limit, in: query, schema: {type: integer, default: 500, minimum: 1, maximum: 10000}}
    from: {name: from, in: query, description: "A time, or a date in the accounting time zone.", schema: {type: string}}
    to: {name: to, in: query, description: "A time, or a date in the accounting time zone.", schema: {type: string}}
  requestBodies:
    Order:
      required: true
      description: The options of oarsub. Where a list is taken, one value will do.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            properties:
              command: {type: string, description: A line for the owner's shell.}
              directory: {type: string, description: "Absolute, or from the owner's home, which is the default."}
              resources: {$ref: "#/components/schemas/Texts", description: "The values of -l, such as gpu=1,walltime=4h."}
              property: {type: string, description: The condition of -p.}
              queue: {type: string}
              type: {$ref: "#/components/schemas/Texts"}
              name: {type: string}
              project: {type: string}
              stdout: {type: string}
              stderr: {type: string}
              environment: {type: object, additionalProperties: {type: string}}
              input:
                type: object
                additionalProperties: {type: string}
                description: Names and absolute paths, which are copied to the job's nodes as by --input.
              shards: {$ref: "#/components/schemas/Texts", description: "Absolute paths: one job for each, in this order, with it as the input SHARD."}
              array: {type: [integer, string], description: "A number of jobs, or their indices, such as 0-9,20."}
              parameters: {$ref: "#/components/schemas/Texts", description: "One job for each, with it added to the command."}
              param_file: {type: string, description: "The same, as the lines of one text."}
              array_cap: {type: integer}
              after: {$ref: "#/components/schemas/Ids"}
              after_ok: {$ref: "#/components/schemas/Ids"}
              after_failure: {$ref: "#/components/schemas/Ids"}
              after_start: {$ref: "#/components/schemas/Ids"}
              singleton: {type: boolean}
              hold: {type: boolean}
              reservation: {type: [integer, string], description: "A time, or a date in the accounting time zone."}
              checkpoint: {type: integer}
              signal: {type: [string, integer]}
              notify: {type: string, description: "As --notify takes it, such as mail:ann@example.org."}
  responses:
    Failure:
      description: >-
        400 malformed, 401 no valid token, 403 not yours, 404 unknown, 409 in the wrong state, 413 past a limit,
        422 refused by the cluster, 503 worth trying again
      content:
        application/json:
          schema:
            type: object
            properties:
              status: {type: integer}
              message: {type: string, description: The cause and the fix.}
    Job:
      description: The job as it now is
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Job"
              - type: object
                properties:
                  directory: {type: string}
                  stdout: {type: string}
                  stderr: {type: string}
                  property: {type: string}
                  after: {$ref: "#/components/schemas/Ids"}
                  assigned_gpus:
                    type: array
                    items:
                      type: object
                      properties:
                        host: {type: string}
                        index: {type: integer}
                        share: {type: number}
                  memory_mb: {type: integer}
                  explanation: {type: [string, "null"], description: "Why it waits, and what would help."}
                  events:
                    type: array
                    items:
                      type: object
                      properties:
                        time: {type: integer}
                        state: {type: [string, "null"]}
                        type: {type: string}
                        description: {type: string}
  schemas:
    Texts: {type: array, items: {type: string}}
    Ids: {type: array, items: {type: integer}}
    Curve: {type: array, items: {type: [number, "null"]}}
    Next: {type: [string, "null"], description: The path of the next page.}
    LikelyStart:
      type: [object, "null"]
      description: From predicted run times. About four starts in five fall in the range. Null unless the job waits for an uncertain start.
      properties:
        earliest: {type: integer}
        at: {type: integer}
        latest: {type: integer}
    Job:
      type: object
      properties:
        id: {type: integer}
        array_id: {type: integer}
        array_index: {type: integer}
        name: {type: string}
        user: {type: string}
        project: {type: string}
        queue: {type: string}
        state: {type: string, description: "One of OAR's, such as Waiting, Running, Terminated or Error."}
        reason: {type: [string, "null"], description: "Why it waits, or why it ended."}
        command: {type: string}
        resources: {$ref: "#/components/schemas/Texts"}
        types: {$ref: "#/components/schemas/Texts"}
        cores: {type: integer, description: "What it has or is expected to get, like the GPUs and the hosts."}
        gpus: {type: number}
        hosts: {$ref: "#/components/schemas/Texts"}
        walltime: {type: integer}
        submitted_at: {type: integer}
        expected_at: {type: [integer, "null"], description: Its start if every job uses its whole walltime.}
        likely_start: {$ref: "#/components/schemas/LikelyStart"}
        started_at: {type: [integer, "null"]}
        ended_at: {type: [integer, "null"]}
        outcome:
          type: [string, "null"]
          description: How it ended, such as success, failure, cancellation, walltime or out_of_memory.
        exit_status: {type: [integer, "null"], description: As a shell gives it.}
        retryable: {type: boolean, description: Whether it failed by itself and "oarsub --retry" can run it again. In me/work it covers the whole array.}
        replaced_by: {type: [integer, "null"], description: The job that was submitted to try it again.}
    Node:
      type: object
      properties:
        name: {type: string}
        state: {type: string, enum: [Alive, Absent, Suspected, Dead]}
        reason: {type: string, description: "Why it takes no new jobs, or empty."}
        cores: {type: integer}
        allocated_cores: {type: integer}
        busy_cores: {type: [number, "null"]}
        memory_mb: {type: integer}
        allocated_memory_mb: {type: integer}
        used_memory_mb: {type: [integer, "null"]}
        jobs: {$ref: "#/components/schemas/Ids"}
        gpus:
          type: array
          items:
            type: object
            properties:
              index: {type: integer}
              model: {type: string}
              allocated: {type: number, description: From 0 to 1.}
              busy: {type: [number, "null"], description: From 0 to 1.}
              used_memory_mb: {type: [integer, "null"]}
              watts: {type: [number, "null"]}
              drained: {type: string, description: "Why, or empty."}
              jobs: {$ref: "#/components/schemas/Ids"}
    Bar:
      type: object
      properties:
        id: {type: integer}
        phase: {type: string, enum: [done, failed, running, planned]}
        user: {type: string}
        name: {type: string, description: Cut after 60 characters.}
        start: {type: integer}
        end: {type: integer}
        parts:
          type: array
          items:
            type: object
            properties:
              node: {type: string}
              gpu: {type: integer, description: "Its index, or -1 for the node's cores."}
              amount: {type: integer, description: "Cores, or thousandths of the GPU."}
    Total:
      type: object
      properties:
        name: {type: string}
        jobs: {type: integer}
        gpu_hours: {type: number}
        measured_gpu_hours: {type: number}
        busy_gpu_hours: {type: number}
        idle_gpu_hours: {type: number}
        core_hours: {type: number}
        busy_core_hours: {type: number}
        asked_core_hours: {type: number}
        gpu_kwh: {type: number}
        wait_seconds: {type: integer}
