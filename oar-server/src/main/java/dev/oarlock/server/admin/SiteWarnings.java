package dev.oarlock.server.admin;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.site.Members;
import dev.oarlock.core.site.SiteFile;
import dev.oarlock.core.site.SiteRemarks;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Scope;
import java.time.LocalDate;
import java.util.stream.Stream;

/** Points out the entries of a sound site file that may not do what they seem to. */
record SiteWarnings(SiteFile site, NameDoubts doubts, SiteRemarks remarks) {
    void note(LocalDate today) {
        names();
        site.rules().forEach(this::namesIn);
        waysRound();
        site.shares().stream()
                .filter(share -> share.lastDay() != null
                        && LocalDate.parse(share.lastDay()).isBefore(today))
                .forEach(share -> remarks.warn(share, "its last day has passed, so it has no effect"));
    }

    private void warn(Object entry, Stream<String> texts) {
        texts.forEach(text -> remarks.warn(entry, text));
    }

    private void names() {
        site.queues().forEach(queue -> warn(queue, doubts.about(queue.members())));
        site.projects().forEach(project -> warn(project, doubts.about(project.value())));
        site.defaultProjects().forEach(entry -> warn(entry, doubts.aboutUser(entry.name())));
        site.quotas().forEach(quota -> {
            warn(quota, doubts.about(quota.scope()));
            warn(quota, Stream.ofNullable(quota.gpuModel()).flatMap(doubts::aboutModel));
        });
        site.budgets().forEach(budget -> warn(budget, doubts.about(budget.scope())));
        site.gpuWeights().forEach(weight -> warn(weight, doubts.aboutModel(weight.name())));
        site.shares().stream()
                .filter(share -> share.kind().equals("user"))
                .forEach(share -> warn(share, doubts.aboutUser(share.name())));
    }

    private void namesIn(SiteFile.RuleEntry rule) {
        var unused = Filter.parse(Absence.orEmpty(rule.condition())).replacing(part -> {
            if (part instanceof Filter.Comparison comparison) {
                warn(rule, about(comparison.left(), comparison.right()));
            } else if (part instanceof Filter.In in) {
                in.choices().forEach(choice -> warn(rule, about(in.subject(), choice)));
            }
            return part;
        });
    }

    private Stream<String> about(Term fact, Term value) {
        if (!(fact instanceof Term.Name name) || !(value instanceof Term.Text text)) {
            return Stream.empty();
        }
        return switch (name.key()) {
            case "user" -> doubts.aboutUser(text.value());
            case "group" -> doubts.aboutGroup(text.value());
            case "project" -> site.access().unknownProject(text.value()).stream();
            default -> Stream.empty();
        };
    }

    /** Users choose their project, so a limit on projects binds only if every choice is under one. */
    private void waysRound() {
        Access access = site.access();
        if (access.projects().isEmpty()) {
            String invented = "anyone can make up a project, and so get round this; list the projects";
            site.quotas().stream()
                    .filter(quota -> !quota.project().equals(Scope.ALL))
                    .forEach(quota -> remarks.warn(quota, invented));
            site.budgets().stream()
                    .filter(budget -> !budget.project().equals(Scope.ALL))
                    .forEach(budget -> remarks.warn(budget, invented));
        } else if (!access.projects().containsKey(Access.NO_PROJECT)
                && site.budgets().stream()
                        .allMatch(budget -> Scope.nameIn(budget.project())
                                .filter(name -> !Spelling.same(name, Access.NO_PROJECT))
                                .isPresent())) {
            site.budgets().stream()
                    .limit(1)
                    .forEach(
                            budget -> remarks.warn(
                                    budget,
                                    "users who are members of no project work in the project default, which has no budget; give it one, or list it with members"));
        }
        site.nodes().stream()
                .filter(node -> Members.EVERYONE.equals(
                        access.projects().get(node.value().getOrDefault(Node.OWNED_BY, ""))))
                .forEach(node -> remarks.warn(node, "its owner has no members, so anyone can use it as their own"));
    }
}
