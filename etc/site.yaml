# A lab with two research groups and some students, on four GPU hosts.
# "oar site diff site.yaml" shows what this would change, and "oar site apply site.yaml" does it.

queues:
  admin: {priority: 10}
  debug: {priority: 5, max_walltime: 30m}
  default: {priority: 2, max_walltime: 72h}
  long: {priority: 1, max_walltime: 14d, groups: [staff]}
  besteffort: {priority: 0}

# A job that names no project goes to the one that its owner is a member of.
projects:
  vision: {groups: [vision]}
  speech: {groups: [speech]}
  teaching: {groups: [students]}

# For those who are in several, as in "USER: vision".
default_projects: {}

# What may run at once. Jobs on their project's own nodes do not count.
quotas:
  - {each: user, gpus: 4}
  - {each: user, group: students, gpus: 1}
  - {each: user, queue: debug, jobs: 1}
  - {each: project, gpu_model: A100, gpus: 2}

# What may be used in a month.
budgets:
  - {each: project, gpu_hours: 2000, per: month, over: besteffort}
  - {each: user, group: students, gpu_hours: 100, per: month, over: wait}

# An hour of an A100 costs a budget two.
gpu_weights:
  A100: 2

# Before a deadline, speech gets three times the usual share of a busy cluster.
shares:
  - {project: speech, weight: 3, until: 2031-05-22}

rules:
  - if: queue = 'admin' AND administrator = 'NO'
    then: refuse
    message: the queue admin is for administrators; leave out -q
    priority: 100
  - if: reservation = 'YES' AND reservations >= 2 AND administrator = 'NO'
    then: refuse
    message: a user may have two reservations waiting; delete one, or ask an administrator
    priority: 100
  - if: group = 'students'
    then: cap walltime=24h
    message: a student's job lasts a day at most
  - if: interactive = 'YES'
    then: cap walltime=12h
    message: an interactive job lasts 12 hours at most
    priority: -100

properties:
  room: text

aliases:
  upstairs: room = 'B2'

tokens: {}

# The vision group bought node4. Others can borrow it with -t besteffort.
nodes:
  node[1-3]: {room: B1}
  node4: {room: B2, owned_by: vision}
