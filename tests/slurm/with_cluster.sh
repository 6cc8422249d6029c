#!/bin/bash
# Runs a command beside a one-node Slurm, and stops that afterwards.
# The cluster has no authentication, so it listens on loopback only. Use a machine of your own.
set -euo pipefail

PATH=$PATH:/usr/sbin
if ! hash slurmctld slurmd sbatch; then
    echo "Slurm is missing. On Debian: apt-get install slurmctld slurmd slurm-client" >&2
    exit 2
fi

home=$(mktemp -d)
mkdir "$home/state" "$home/spool"
export SLURM_CONF=$home/slurm.conf LENGTHGEN_TEST_CLUSTER=1
cat > "$SLURM_CONF" << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
KillWait=2
# Small limits, which a sweep of a few runs passes. Ended jobs count until they are purged.
MaxArraySize=4
MaxJobCount=10
MinJobAge=2
# A requeued job waits for its credential to expire, which by default takes two minutes.
AuthInfo=cred_expire=10
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/controller.pid
SlurmdPidFile=$home/node.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=test Nodes=ALL Default=YES State=UP
PartitionName=hidden Nodes=ALL Hidden=YES State=UP MaxTime=10
END

slurmctld -D > "$home/controller.log" 2>&1 &
controller=$!
slurmd -D -N localhost > "$home/node.log" 2>&1 &
node=$!

stop() {
    scancel --me || true
    for _ in {1..20}; do [ -n "$(squeue --all --noheader)" ] && sleep 1 || break; done
    kill "$controller" "$node" || true
    wait
    rm -rf "$home"
}
trap stop EXIT

for attempt in {1..30}; do
    [ "$(sinfo --noheader --format=%t 2> /dev/null)" = idle ] && break
    if [ "$attempt" = 30 ]; then
        echo "Slurm did not start:" >&2
        tail -n 20 "$home"/*.log >&2
        exit 1
    fi
    sleep 1
done

"$@"
